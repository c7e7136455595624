package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/protocol/sashite"
)

// join times what a client must do for the first page of /puzzles on a relay that has no such route.
// It decodes events, but checks no signature: a reader of the API would have to check as many.
func join(t *trial) error {
	lib, err := t.loadLibrary()
	if err != nil {
		return err
	}
	l, err := t.connectOne()
	if err != nil {
		return err
	}
	for _, c := range []struct {
		name, label string
		keep        func(stockedPuzzle) bool
		firstPage   func(*joiner) error
	}{
		{"puzzles", "sanki", anyPuzzle, (*joiner).fromNewestVerdicts},
		{"puzzles by label", commonLabel, hasCommonLabel, (*joiner).fromNewestVerdicts},
		{"by label, from all verdicts", commonLabel, hasCommonLabel, (*joiner).fromAllVerdicts},
	} {
		want := listing{want: lib.puzzleIDs(c.keep), ordered: true}
		err := t.measureMedian(c.name, func(int) error {
			j := &joiner{link: l, validator: lib.validator.Public, label: c.label, verdicts: map[string][]verdict{}}
			if err := c.firstPage(j); err != nil {
				return err
			}
			return want.checkIDs(selectIDs(j.found[:min(pageSize, len(j.found))], func(v verdict) (string, bool) { return v.CompositionID, true }))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// verdictsAPage is a limit that relays commonly honour.
const verdictsAPage = 500

// joiner is one client's search for validated puzzles with a label.
type joiner struct {
	*link
	validator, label string
	verdicts         map[string][]verdict // those seen so far, by composition
	found            []verdict            // the counting verdicts of the puzzles found, newest first
}

type verdict struct {
	sashite.Validation
	id string
	at nostr.Timestamp
}

// fromNewestVerdicts reads verdicts backwards in growing pages, and stops once no older one can enter the
// first page. The earliest verdict is the one that counts, so it asks for the others of each candidate.
func (j *joiner) fromNewestVerdicts() error {
	until := ""
	for limit := pageSize * 3 / 2; ; limit = min(2*limit, verdictsAPage) {
		fresh, oldest, err := j.readVerdicts(fmt.Sprintf(`"limit":%d%s`, limit, until))
		if err != nil || len(fresh) == 0 {
			return err
		}
		composers, err := j.readComposers(fresh)
		if err != nil {
			return err
		}
		for ids := range slices.Chunk(slices.Collect(maps.Keys(composers)), idsPerFilter) {
			if _, _, err := j.readVerdicts(`"#e":` + jsonList(ids)); err != nil {
				return err
			}
		}
		if j.judge(composers); len(j.found) >= pageSize && j.found[pageSize-1].at > oldest {
			return nil
		}
		until = fmt.Sprintf(`,"until":%d`, oldest)
	}
}

// fromAllVerdicts downloads every verdict first, as the Sanki web app does. Unlike the app, it then
// fetches compositions in batches.
func (j *joiner) fromAllVerdicts() error {
	var all []string
	for until := ""; ; {
		fresh, oldest, err := j.readVerdicts(fmt.Sprintf(`"limit":%d%s`, 10*verdictsAPage, until))
		if err != nil {
			return err
		}
		if len(fresh) == 0 {
			break
		}
		all, until = append(all, fresh...), fmt.Sprintf(`,"until":%d`, oldest)
	}
	for ids := range slices.Chunk(all, idsPerFilter) {
		newestToCome := j.verdicts[ids[len(ids)-1]][0].at
		composers, err := j.readComposers(ids)
		if err != nil {
			return err
		}
		if j.judge(composers); len(j.found) >= pageSize && j.found[pageSize-1].at > newestToCome {
			break
		}
	}
	return nil
}

// readVerdicts notes the validator's verdicts that meet further conditions. It returns the compositions
// that no verdict had named before, and the date of the oldest event.
func (j *joiner) readVerdicts(conditions string) (fresh []string, oldest nostr.Timestamp, err error) {
	err = j.readEvents(fmt.Sprintf(`{"kinds":[3441],"authors":[%q],%s}`, j.validator, conditions), func(event *nostr.Event) {
		oldest = min(cmp.Or(oldest, event.CreatedAt), event.CreatedAt)
		if parsed, err := sashite.ParseValidation(event); err == nil {
			if j.verdicts[parsed.CompositionID] == nil {
				fresh = append(fresh, parsed.CompositionID)
			}
			j.verdicts[parsed.CompositionID] = append(j.verdicts[parsed.CompositionID], verdict{parsed, event.ID, event.CreatedAt})
		}
	})
	return fresh, oldest, err
}

// readComposers fetches those of the compositions that have the label, and returns their authors by id.
func (j *joiner) readComposers(compositions []string) (map[string]string, error) {
	composers := map[string]string{}
	for ids := range slices.Chunk(compositions, idsPerFilter) {
		filter := fmt.Sprintf(`{"ids":%s,"#l":[%q]}`, jsonList(ids), j.label)
		if err := j.readEvents(filter, func(event *nostr.Event) { composers[event.ID] = event.PubKey }); err != nil {
			return nil, err
		}
	}
	return composers, nil
}

// judge adds the compositions whose earliest verdict with the right composer is valid.
func (j *joiner) judge(composers map[string]string) {
	for id, composer := range composers {
		verdicts := j.verdicts[id]
		slices.SortFunc(verdicts, func(a, b verdict) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.id, b.id)) })
		if i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.Composer == composer }); i >= 0 && verdicts[i].Valid() {
			j.found = append(j.found, verdicts[i])
		}
	}
	slices.SortFunc(j.found, func(a, b verdict) int {
		return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(a.CompositionID, b.CompositionID))
	})
}

func (l *link) readEvents(filter string, visit func(*nostr.Event)) error {
	_, err := l.query(filter, func(raw []byte) error {
		event := new(nostr.Event)
		if err := event.UnmarshalJSON(raw); err != nil {
			return fmt.Errorf("%w: %w", ErrAltered, err)
		}
		visit(event)
		return nil
	})
	return err
}

func jsonList(ids []string) string { return `["` + strings.Join(ids, `","`) + `"]` }
