package api

import (
	"bufio"
	"context"
	"errors"
	"net/http"
	"reflect"
	"time"

	"gamerelay/index/audit"
	"gamerelay/index/gamelog"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

const (
	linesType = "application/x-ndjson"
	// OmittedHeader carries the gamelog.Omission of a log that is not whole.
	OmittedHeader = "Log-Omitted"
)

// logLine is how the document describes a gamelog.Entry.
type logLine struct {
	Event      wire.Packed `json:"event"`
	ReceivedAt int64       `json:"received_at" doc:"When this relay received the event, in Unix seconds."`
	Arrival    uint64      `json:"arrival" doc:"Orders the events that this relay received in one second."`
}

// gameRecords serves what is made from a whole game's log.
type gameRecords struct {
	*server
	gate *gamelog.Gate
}

func (s *server) routeAudit() {
	records := &gameRecords{s, gamelog.NewGate()}

	op := operation{"get-game-log", "/games/{id}/log", "A game's events in play order, one a line"}
	s.document(op, logParams(new(wire.ID), new(string)), content{linesType: reflect.TypeFor[logLine]()})
	s.handle(op, records.serveLog)

	op = operation{"audit-game", "/games/{id}/audit", "Whether a game's record bears out its GM's commitments"}
	s.document(op, recordParams(new(wire.ID)), content{jsonType: reflect.TypeFor[audit.Report]()})
	s.handle(op, records.serveAudit)
}

func recordParams(id *wire.ID) []param {
	return []param{fromPath(idParam("id", "The id of the game's start event.", func(parsed wire.ID) { *id = parsed }))}
}

func logParams(id *wire.ID, include *string) []param {
	return append(recordParams(id), choiceParam("include", "With head, the GM's latest snapshot is added as the last line.", include, "head"))
}

// withLog runs use within the gate, and after the store's snapshot is released.
func (g *gameRecords) withLog(r *http.Request, id wire.ID, use func(*gamelog.Log) error) error {
	err := g.gate.DoGame(r.Context(), id, func() error {
		log, err := read(g.server, r, func(view *store.View) (*gamelog.Log, error) { return gamelog.Read(view, id) })
		if err != nil {
			return err
		}
		return use(log)
	})
	switch {
	case errors.Is(err, gamelog.ErrNoGame):
		return notFound(err.Error())
	case errors.Is(err, gamelog.ErrBusy):
		return problem(http.StatusServiceUnavailable, err.Error())
	}
	return err
}

func (g *gameRecords) serveAudit(w http.ResponseWriter, r *http.Request) error {
	var id wire.ID
	if err := bind(r, recordParams(&id)); err != nil {
		return err
	}
	encoder := newEncoder()
	defer encoder.release()
	if err := g.withLog(r, id, func(log *gamelog.Log) error { return appendJSON(encoder, audit.Run(log)) }); err != nil {
		return err
	}
	return g.send(w, r, jsonType, encoder.text)
}

// reserveLog returns a log and the part of the sending bound that it has taken, which the caller must release.
// If there is no room it lets go of the log and of the gate, waits for room, and reads the log again.
func (g *gameRecords) reserveLog(r *http.Request, id wire.ID) (log *gamelog.Log, reserved int64, err error) {
	patient, cancel := context.WithTimeout(r.Context(), gamelog.Patience)
	defer cancel()
	for {
		var size int64
		err := g.withLog(r, id, func(read *gamelog.Log) error {
			if size = int64(read.Size()); size <= reserved+smallAnswerBytes {
				log = read
			} else if g.sending.TryAcquire(size - reserved) {
				log, reserved = read, size
			}
			return nil
		})
		if log != nil {
			return log, reserved, nil
		}
		if g.sending.Release(reserved); err != nil {
			return nil, 0, err
		}
		if reserved = size; g.sending.Acquire(patient, reserved) != nil {
			return nil, 0, problem(http.StatusServiceUnavailable, gamelog.ErrBusy.Error())
		}
	}
}

func (g *gameRecords) serveLog(w http.ResponseWriter, r *http.Request) error {
	var id wire.ID
	var include string
	if err := bind(r, logParams(&id, &include)); err != nil {
		return err
	}
	log, reserved, err := g.reserveLog(r, id)
	if err != nil {
		return err
	}
	defer g.sending.Release(reserved)

	entries := log.Entries
	if include != "" && log.Head.Event != nil {
		entries = append(entries, log.Head)
	}
	w.Header().Set("Content-Type", linesType)
	w.Header().Set("Cache-Control", "no-cache")
	if log.Omitted != gamelog.OmittedNothing {
		w.Header().Set(OmittedHeader, string(log.Omitted))
		w.Header().Add("Access-Control-Expose-Headers", OmittedHeader)
	}
	if err := writeEntries(w, entries); err != nil {
		g.Log.Debug("API client left before its answer", "error", err)
	}
	return nil
}

func writeEntries(w http.ResponseWriter, entries []gamelog.Entry) error {
	err := http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	if err != nil && !errors.Is(err, http.ErrNotSupported) {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	var line []byte
	for _, entry := range entries {
		line = append(entry.AppendJSON(line[:0]), '\n')
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}
