package node

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"

	"gamerelay/index/gamelog"
	"gamerelay/migrations"
	"gamerelay/relay/backup"
	"gamerelay/relay/store"
	"gamerelay/relay/wire"
)

// The data routes of the control socket. Each answers with a stream.
const (
	// ExportPath takes filter or game, and gives events as JSON lines.
	ExportPath = "/data/export"
	// ImportPath takes a file of events as its body, and gives ImportReport lines.
	ImportPath = "/data/import"
	// BackupPath gives a backup file.
	BackupPath = "/data/backup"
	// CheckPath takes repair=true, and gives CheckReport lines.
	CheckPath = "/data/check"
)

// A stream's status is sent before its outcome is known, so the outcome is in a trailer.
const (
	outcomeTrailer = "Outcome"
	outcomeWhole   = "whole"
)

func (n *Node) routeData(mux *http.ServeMux) {
	if err := n.Store.DropRebuild(); err != nil {
		n.Log.Error("cannot remove what an interrupted check left", "error", err)
	}
	mux.Handle("POST "+ExportPath, stream(n.export))
	mux.Handle("POST "+ImportPath, stream(n.importEvents))
	mux.Handle("POST "+CheckPath, stream(n.check))
	mux.Handle("POST "+BackupPath, stream(func(w http.ResponseWriter, _ *http.Request) error {
		return backup.Write(w, n.DB, migrations.Released().Version())
	}))
}

// stream is a handler whose error reaches the client even after part of the answer.
type stream func(http.ResponseWriter, *http.Request) error

func (s stream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Trailer", outcomeTrailer)
	control := http.NewResponseController(w)
	err := errors.Join(control.EnableFullDuplex(), control.Flush())
	if err == nil {
		err = s(w, r)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("the relay was stopped before the end")
	}
	outcome := outcomeWhole
	if err != nil {
		// A client reads at most 4 KiB of trailers.
		outcome = url.QueryEscape(fmt.Sprintf("%.300s", err))
	}
	w.Header().Set(outcomeTrailer, outcome)
}

// ReadStream returns the body of a data route's answer, as a reader that reaches
// io.EOF only if the route has succeeded, and otherwise fails with the cause.
func ReadStream(response *http.Response) io.Reader { return streamReader{response} }

type streamReader struct{ response *http.Response }

func (s streamReader) Read(p []byte) (int, error) {
	if s.response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("the relay answered %s", s.response.Status)
	}
	n, err := s.response.Body.Read(p)
	if err == nil {
		return n, nil
	}
	outcome, _ := url.QueryUnescape(s.response.Trailer.Get(outcomeTrailer)) // empty if it is malformed
	switch outcome {
	case outcomeWhole:
		return n, err
	case "":
		return n, errors.New("the work broke off before its end: " + err.Error()) // not wrapped, since it may be io.EOF
	}
	return n, errors.New(outcome)
}

func (n *Node) export(w http.ResponseWriter, r *http.Request) error {
	snapshot := n.Store.Snapshot()
	defer snapshot.Release()
	lines := bufio.NewWriterSize(w, 64<<10)
	write := func(event wire.Packed) error {
		_, err := lines.Write(append(event.AppendJSON(lines.AvailableBuffer()), '\n'))
		return err
	}
	var err error
	if query := r.URL.Query(); query.Has("game") {
		err = exportGame(&snapshot.View, query.Get("game"), write)
	} else {
		err = exportMatches(r, &snapshot.View, write)
	}
	return errors.Join(err, lines.Flush())
}

func exportMatches(r *http.Request, view *store.View, write func(wire.Packed) error) error {
	var filter *wire.Filter
	if query := r.URL.Query(); query.Has("filter") {
		decoded, err := wire.DecodeFilter([]byte(query.Get("filter")), math.MaxInt)
		if err != nil {
			return fmt.Errorf("--filter: %w", err)
		}
		filter = &decoded
	}
	err := view.Walk(r.Context(), filter, func(record store.Record) error { return write(record.Packed) })
	if errors.Is(err, store.ErrDamaged) {
		return fmt.Errorf("%w; the rest is exported. Run `gamerelay check`", err)
	}
	return err
}

func exportGame(view *store.View, game string, write func(wire.Packed) error) error {
	id, ok := wire.ParseID(game)
	if !ok {
		return errors.New("--game must be the id of a game's start event: 64 lowercase hex digits")
	}
	log, err := gamelog.ReadWhole(view, id)
	if err != nil {
		return err
	}
	for _, entry := range log.Entries {
		if err := write(entry.Event); err != nil {
			return err
		}
	}
	if log.Head.Event == nil {
		return nil
	}
	return write(log.Head.Event)
}
