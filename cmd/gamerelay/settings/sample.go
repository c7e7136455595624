package settings

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
)

// Sample returns a TOML file that explains every setting and has each commented out at its default.
func Sample() string {
	var file strings.Builder
	file.WriteString("# gamerelay serve --config FILE\n" +
		"# Each key is also a flag (--min-pow) and a variable (GAMERELAY_MIN_POW), and both override it.\n" +
		"# SIGHUP applies changes without closing a socket, except where it says otherwise.\n")
	group := ""
	for _, flag := range Declared() {
		if flag.Name == "config" {
			continue
		}
		if flag.Group != nil && flag.Group.Title != group {
			group = flag.Group.Title
			fmt.Fprintf(&file, "\n\n### %s\n", group)
		}
		help := flag.Help
		if flag.Tag.Has("restart") {
			help += " Needs a restart."
		}
		fmt.Fprintf(&file, "\n%s#%s = %s\n", comment(help), flag.Name, tomlDefault(flag))
	}
	return file.String()
}

func comment(text string) string {
	const width = 96
	lines, line := "", "#"
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > width {
			lines, line = lines+line+"\n", "#"
		}
		line += " " + word
	}
	return lines + line + "\n"
}

func tomlDefault(flag *kong.Flag) string {
	switch flag.Target.Kind() {
	case reflect.Bool:
		return "false"
	case reflect.Map:
		return "{}"
	case reflect.Slice:
		items := strings.FieldsFunc(flag.Default, func(r rune) bool { return r == ',' })
		for i, item := range items {
			items[i] = strconv.Quote(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	if _, err := strconv.Atoi(flag.Default); err == nil {
		return flag.Default
	}
	return strconv.Quote(flag.Default)
}
