package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gamerelay/index/gamelog"
	"gamerelay/protocol/nipgm"
	"gamerelay/relay/jsonl"
	"gamerelay/relay/verify"
	"gamerelay/relay/wire"
)

const (
	// maxAuditBytes bounds the game events that an audit keeps of its input.
	maxAuditBytes = 512 << 20
	// maxListedSkips bounds the lines that are named as ignored.
	maxListedSkips = 10
)

var errAuditTooLarge = fmt.Errorf("more than %d MiB of game events is too much to audit at once: cut it down with `gamerelay export --game`", maxAuditBytes>>20)

// gameFile is the game events of a file. Signatures are checked on demand, as most may be other games'.
type gameFile struct {
	name      string
	warnings  io.Writer
	skipped   int
	firstSkip error

	entries  []gamelog.Entry
	starts   []wire.Packed
	places   map[signedID]jsonl.Place
	verdicts map[signedID]bool
	verifier *verify.Verifier
}

// signedID tells an event from a copy of it with another signature.
type signedID struct {
	id  wire.ID
	sig [64]byte
}

// readGameLog takes from a file the log of the game with this id or, given "", of its only game.
// What is broken or forged is named on warnings and ignored: anyone could have added it.
func readGameLog(name string, input io.Reader, game string, warnings io.Writer) (*gamelog.Log, error) {
	file := &gameFile{
		name: name, warnings: warnings, verifier: verify.New(16 << 20),
		places: map[signedID]jsonl.Place{}, verdicts: map[signedID]bool{},
	}
	log, err := file.collect(input, game)
	if file.skipped > maxListedSkips {
		fmt.Fprintf(warnings, "gamerelay: %s: ignored %d more\n", name, file.skipped-maxListedSkips)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return log, nil
}

func (f *gameFile) collect(input io.Reader, game string) (*gamelog.Log, error) {
	if err := f.parse(input); err != nil {
		return nil, err
	}
	id, named := parseGameID(game)
	if !named {
		var err error
		if id, err = f.onlyGame(); err != nil {
			return nil, err
		}
	}
	return gamelog.Collect(f.entries, id, f.isGenuine)
}

func (f *gameFile) parse(input io.Reader) error {
	size := 0
	for read, err := range jsonl.Read(input, jsonl.Limits{Bytes: 16 << 20, Tags: 1 << 20}) {
		if err != nil {
			return err
		}
		if read.Bad != nil {
			f.skip(read.Place, read.Bad)
			continue
		}
		if kind := read.Event.Kind; kind != nipgm.KindMessage && kind != nipgm.KindState && kind != nipgm.KindHead {
			continue
		}
		event := read.Event.Packed
		if size += len(event); size > maxAuditBytes {
			return errAuditTooLarge
		}
		entry := gamelog.Entry{Event: event, Received: read.Received, Arrival: cmp.Or(read.Arrival, uint64(len(f.entries)))}
		f.entries, f.places[signedID{event.ID(), event.Sig()}] = append(f.entries, entry), read.Place
		if nipgm.IsStart(&read.Event.Event) {
			f.starts = append(f.starts, event)
		}
	}
	return nil
}

func (f *gameFile) skip(place jsonl.Place, why error) {
	if f.firstSkip == nil {
		f.firstSkip = fmt.Errorf("%s: %w", place, why)
	}
	if f.skipped++; f.skipped <= maxListedSkips {
		fmt.Fprintf(f.warnings, "gamerelay: %s, %s: ignored: %v\n", f.name, place, why)
	}
}

// isGenuine checks the signature. Package jsonl has checked the id.
func (f *gameFile) isGenuine(event wire.Packed) bool {
	key := signedID{event.ID(), event.Sig()}
	genuine, known := f.verdicts[key]
	if !known {
		check := []verify.Check{{PubKey: event.Author(), Message: key.id, Sig: key.sig}}
		f.verifier.Verify(check)
		if genuine, f.verdicts[key] = check[0].Valid, check[0].Valid; !genuine {
			f.skip(f.places[key], errors.New("the signature is not its author's"))
		}
	}
	return genuine
}

func (f *gameFile) onlyGame() (wire.ID, error) {
	const maxNamed = 5
	var id wire.ID
	var games []string
	for _, start := range f.starts {
		if len(games) < maxNamed && !slices.Contains(games, start.ID().String()) && f.isGenuine(start) {
			id, games = start.ID(), append(games, start.ID().String())
		}
	}
	switch {
	case len(games) == 0 && f.firstSkip != nil:
		return id, fmt.Errorf("found no game's start among the valid events; the first that is broken is %w", f.firstSkip)
	case len(f.entries) == 0:
		return id, errors.New("found no game events")
	case len(games) == 0:
		return id, errors.New("found no game's start (kind 2601, state=start); a filter on #e leaves it out, so add the event whose id is the game id")
	case len(games) == 1:
		return id, nil
	}
	return id, fmt.Errorf("found several games; pick one with --game, such as:\n  %s", strings.Join(games, "\n  "))
}
