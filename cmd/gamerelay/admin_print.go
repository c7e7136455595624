package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"gamerelay/relay/admin"
)

// printResult writes a method's result for people: a line for each item of a list, or one that says what was done.
func printResult(w io.Writer, result json.RawMessage) error {
	var items []json.RawMessage
	var erased int
	var lines strings.Builder
	switch {
	case json.Unmarshal(result, &items) == nil:
		for _, item := range items {
			fmt.Fprintln(&lines, printable(describeItem(item)))
		}
	case json.Unmarshal(result, &erased) == nil:
		fmt.Fprintln(&lines, "done; events erased:", erased)
	case string(result) == "true":
		fmt.Fprintln(&lines, "done")
	default:
		return fmt.Errorf("the relay answered %.200q", result)
	}
	_, err := io.WriteString(w, lines.String())
	return err
}

func describeItem(item json.RawMessage) string {
	var entry admin.Entry
	if json.Unmarshal(item, &entry) == nil {
		return strings.TrimSpace(entry.PubKey + entry.ID + entry.IP + "  " + entry.Reason)
	}
	return strings.Trim(string(item), `"`) // a kind, or the name of a method
}

// printable keeps text that a stranger may have written from steering the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		quoted := strconv.QuoteToGraphic(text)
		return quoted[1 : len(quoted)-1]
	}
	return text
}
