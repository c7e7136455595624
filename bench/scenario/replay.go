package scenario

import (
	"errors"
	"fmt"
	"slices"

	"gamerelay/bench/traffic"
)

func replay(t *trial) error {
	const passes = 3
	archive, err := t.loadArchive()
	if err != nil {
		return err
	}
	reader, err := t.newLogReader(archive.logs[0])
	if err != nil {
		return err
	}
	events := 0
	err = t.timed(func() error {
		for _, log := range slices.Repeat(archive.logs, passes) {
			if err := reader.read(log); err != nil {
				return err
			}
			events += log.length
		}
		return nil
	})
	if err != nil {
		return err
	}
	t.reportCost("event", events)
	return nil
}

// gameLog is what a relay must return for a game, in play order.
type gameLog struct {
	gameID string
	length int
	list   *checklist
}

func newGameLog(game traffic.Game) gameLog {
	ids := eventIDs(game.Log())
	return gameLog{gameID: game.ID, length: len(ids), list: newChecklist(ids)}
}

// logReader asks for logs as game clients do, with no limit, unless the relay then cuts them short.
type logReader struct {
	*link
	needsLimit bool
}

func (t *trial) newLogReader(sample gameLog) (*logReader, error) {
	l, err := t.connectOne()
	if err != nil {
		return nil, err
	}
	reader := &logReader{link: l}
	if err = reader.read(sample); errors.Is(err, ErrLost) && !t.Relay.Strict {
		reader.needsLimit = true
		if err = reader.read(sample); err != nil {
			err = fmt.Errorf("%w, also with an explicit limit; is the relay's cap on results too low?", err)
		}
	}
	return reader, err
}

func (r *logReader) read(log gameLog) error {
	limit := ""
	if r.needsLimit {
		limit = fmt.Sprintf(`,"limit":%d`, log.length)
	}
	log.list.reset()
	hints, err := r.query(fmt.Sprintf(`{"kinds":[2600,2601],"#e":[%q]%s}`, log.gameID, limit), log.list.tick)
	if err == nil {
		err = log.list.checkCount(log.length)
	}
	switch {
	case err != nil:
		return fmt.Errorf("log of game %s: %w", log.gameID, err)
	case r.Relay.Strict && log.list.shuffled:
		return fmt.Errorf("%w: the log of game %s is not in play order", ErrReordered, log.gameID)
	case r.Relay.Strict && !slices.Contains(hints, "finish"):
		return fmt.Errorf("%w: the whole log of game %s ended with hints %q, not finish", ErrUnexpected, log.gameID, hints)
	}
	return nil
}
