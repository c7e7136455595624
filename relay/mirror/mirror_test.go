package mirror

import (
	"strconv"
	"strings"
	"testing"

	"gamerelay/relay/wire"
)

func TestBacklogThatOverflowsLetsNothingOvertake(t *testing.T) {
	b := newBacklog(newRecentIDs())
	large, small := arrival{event: &wire.Event{Packed: make([]byte, backlogBytes/2)}}, arrival{event: &wire.Event{Packed: make([]byte, 200)}}
	for _, a := range []arrival{large, large, small} {
		b.push(a)
	}
	if arrivals, whole := b.take(); len(arrivals) > 0 || whole {
		t.Errorf("after an overflow: got %d events, whole %v", len(arrivals), whole)
	}
	b.push(small)
	if arrivals, whole := b.take(); len(arrivals) != 1 || !whole {
		t.Errorf("afterwards: got %d events, whole %v", len(arrivals), whole)
	}
}

func TestReasonsAreFewAndShort(t *testing.T) {
	var tally Tally
	for i := range 100 {
		tally.refuse(strconv.Itoa(i) + strings.Repeat("x", 1000))
	}
	if len(tally.Refused) != 31 || tally.Refused["other reasons"] != 70 || tally.Refused["0"+strings.Repeat("x", 199)] != 1 {
		t.Errorf("got %v", tally.Refused)
	}
}

func TestFilterSurvivesEncoding(t *testing.T) {
	for _, text := range []string{`{}`, `{"ids":[]}`, `{"kinds":[1,7],"#d":["a\"b\n"],"since":1,"until":2,"limit":0}`} {
		filter, err := wire.DecodeFilter([]byte(text), 10)
		if got := encodeFilter(filter); err != nil || got != text {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}
