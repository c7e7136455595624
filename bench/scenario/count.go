package scenario

import (
	"encoding/json"
	"fmt"

	"gamerelay/relay/client"
)

func count(t *trial) error {
	lib, err := t.loadLibrary()
	if err != nil {
		return err
	}
	l, err := t.connectOne()
	if err != nil {
		return err
	}
	const logFilter = `{"kinds":[2600,2601],"#e":[%q]}`
	for _, c := range []struct {
		name, filter string
		want         int
	}{
		{"one round", fmt.Sprintf(logFilter, lib.gameIDs(true)[0]), 2},
		{"log of 1,000 events", fmt.Sprintf(logFilter, lib.long.ID), len(lib.long.Log())},
		{"a validator's verdicts", fmt.Sprintf(`{"kinds":[3441],"authors":[%q]}`, lib.validator.Public), lib.verdicts},
		{"all compositions", fmt.Sprintf(`{"kinds":[3440],"#L":[%q]}`, lib.namespace), lib.compositions},
	} {
		if err := t.measureMedian(c.name, func(int) error { return l.checkCount(c.filter, c.want) }); err != nil {
			return err
		}
	}
	return nil
}

// checkCount sends a NIP-45 COUNT, and requires the exact answer.
func (l *link) checkCount(filter string, want int) error {
	if err := l.write(client.AppendFrame(nil, []byte(`["COUNT","count",`+filter+`]`))); err != nil {
		return err
	}
	for {
		message, err := l.next()
		if err != nil {
			return err
		}
		if message.Type != "COUNT" {
			continue
		}
		var parts [3]json.RawMessage
		var answer struct{ Count int }
		if json.Unmarshal(message.Raw, &parts) != nil || json.Unmarshal(parts[2], &answer) != nil || answer.Count != want {
			return fmt.Errorf("%w: %.200s for %s, which matches %d", ErrUnexpected, message.Raw, filter, want)
		}
		return nil
	}
}
