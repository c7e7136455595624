package scenario

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gamerelay/bench/target"
	"gamerelay/bench/traffic"
)

// ErrSlow is a relay that kept a game waiting.
var ErrSlow = errors.New("slow")

// Bounds is what a relay must keep to beside a rude client.
type Bounds struct {
	OK          time.Duration // for the game's events, at p99
	MemoryBytes int64         // resident and anonymous, at its peak
}

const (
	// siegeLength outlasts the five seconds of budget that an address can save up.
	siegeLength  = 7 * time.Second
	thinkingTime = 10 * time.Millisecond
	calmTurns    = 150
	siegeTurns   = 1500 // enough for twice the length, since a siege waits for its last client
)

var errSiegeOver = errors.New("the siege is over")

// siege is the rude clients of one scenario. Its trial ends before the game's does.
type siege struct {
	*trial
	length  time.Duration
	clients []func() error
	// pending counts what must still happen for the relay to have been put to the test.
	pending               atomic.Int64
	offeredBytes, hangUps atomic.Int64
	addresses             int
}

// newAddress returns an address that no other client of the siege has.
func (s *siege) newAddress() origin {
	s.addresses++
	return visitor(s.addresses)
}

// owe keeps the siege going until the returned function has been called.
func (s *siege) owe() (done func()) {
	s.pending.Add(1)
	return sync.OnceFunc(func() { s.pending.Add(-1) })
}

// script adds a client that the siege waits for.
func (s *siege) script(work func() error) {
	done := s.owe()
	s.clients = append(s.clients, func() error {
		defer done()
		return work()
	})
}

// beside makes a scenario of a game that is played first alone, then beside the clients that prepare adds.
// The first part shows how much delay is the machine's own.
func (b Bounds) beside(prepare func(*siege) error) func(*trial) error {
	return func(t *trial) error {
		s := &siege{trial: t.newTrial(t.ctx, "siege", 0), length: time.Duration(float64(siegeLength) * t.Settings.Size)}
		defer s.close()
		s.traffic = t.traffic
		s.addresses = int(crc32.ChecksumIEEE([]byte(t.traffic.ID()))) // not those whose budgets an earlier siege spent
		if err := prepare(s); err != nil {
			return fmt.Errorf("prepare: %w", err)
		}
		calm := t.size(calmTurns)
		matches, err := t.seat(t.cast(1, traffic.GameOptions{Rounds: calm + t.size(siegeTurns)}))
		if err != nil {
			return err
		}
		game := matches[0]
		alone, err := game.playWhile(func() bool { return len(game.delays) < calm })
		if err != nil {
			return fmt.Errorf("the game alone: %w", err)
		}
		var besieged []time.Duration
		var peakBytes int64
		if err := t.timed(func() error { besieged, peakBytes, err = s.run(game); return err }); err != nil {
			return err
		}
		t.report("OK p99 alone", Milliseconds, percentile(alone, 99))
		t.reportLatency("OK", besieged)
		t.report("peak memory", mebibytes, float64(peakBytes)/(1<<20))
		t.report("relay CPU", cores, t.spent.relayCPU.Seconds()/t.spent.wall.Seconds())
		t.report("tool CPU", cores, t.spent.toolCPU.Seconds()/t.spent.wall.Seconds())
		t.report("rude bytes offered", mebibytes, float64(s.offeredBytes.Load())/(1<<20))
		t.report("rude connections ended", number, float64(s.hangUps.Load()))
		if _, err = t.checkMatches(matches); err != nil {
			err = fmt.Errorf("the game's queries afterwards: %w", err)
		}
		return withFigures(errors.Join(err, b.check(besieged, peakBytes)), t.figures)
	}
}

func (b Bounds) check(okDelays []time.Duration, peakBytes int64) error {
	var faults []error
	if percentile(okDelays, 99) >= b.OK.Seconds()*1e3 {
		faults = append(faults, fmt.Errorf("%w: OK p99 is not under %s", ErrSlow, b.OK))
	}
	if peakBytes > b.MemoryBytes {
		faults = append(faults, fmt.Errorf("%w: memory went above %d MiB", ErrGrew, b.MemoryBytes>>20))
	}
	return errors.Join(faults...)
}

// withFigures adds them to a failure, since a failed scenario reports none.
func withFigures(failure error, figures []Figure) error {
	if failure == nil {
		return nil
	}
	text := ""
	for _, figure := range figures {
		text += fmt.Sprintf("\n    %s: %.4g %s", figure.Name, figure.Value, figure.Unit)
	}
	return fmt.Errorf("%w%s", failure, text)
}

// run lets the clients loose while the game is played. They arrive over the first third of the time.
func (s *siege) run(game *match) (okDelays []time.Duration, peakBytes int64, err error) {
	start := time.Now()
	goesOn := func() bool { return s.ctx.Err() == nil && (time.Since(start) < s.length || s.pending.Load() > 0) }
	var running sync.WaitGroup
	var memoryErr error
	running.Go(func() { peakBytes, memoryErr = s.watchMemory() })
	running.Go(func() {
		_ = s.together(len(s.clients), func(i int) error { // the failure is read from the context below
			if !s.pause(s.length / 3 * time.Duration(i) / time.Duration(len(s.clients))) {
				return nil
			}
			return s.clients[i]()
		})
	})
	okDelays, err = game.playWhile(goesOn)
	for err == nil && goesOn() { // a short game may have run out of turns
		if s.pause(thinkingTime); time.Since(start) > s.length+s.Settings.Timeout {
			err = fmt.Errorf("%w: the rude clients still wait for %d answers", ErrLost, s.pending.Load())
		}
	}
	s.fail(errSiegeOver)
	running.Wait()
	if cause := context.Cause(s.ctx); !errors.Is(cause, errSiegeOver) {
		err = errors.Join(err, fmt.Errorf("rude client: %w", cause))
	}
	return okDelays, peakBytes, errors.Join(err, memoryErr)
}

func (s *siege) watchMemory() (peakBytes int64, err error) {
	process := target.Relay{PID: s.Relay.PID}
	for more := true; more; more = s.pause(20 * time.Millisecond) {
		footprint, err := process.Footprint()
		if err != nil {
			return 0, err
		}
		peakBytes = max(peakBytes, footprint.MemoryBytes)
	}
	return peakBytes, nil
}

// playWhile plays one more turn, and then others while there are any, and returns how long their OKs took.
func (m *match) playWhile(goesOn func() bool) ([]time.Duration, error) {
	m.gm.okDelays, m.players.okDelays = nil, nil
	for more := true; more; more = m.gm.pause(thinkingTime) && len(m.delays) < len(m.moves.events) && goesOn() {
		turn, start := len(m.delays), time.Now()
		if err := passAcknowledged(m.moves, turn, m.players, m.gm); err != nil {
			return nil, fmt.Errorf("move %d: %w", turn, err)
		}
		if err := passAcknowledged(m.deltas, turn, m.gm, m.players); err != nil {
			return nil, fmt.Errorf("delta %d: %w", turn, err)
		}
		m.delays = append(m.delays, time.Since(start))
	}
	return slices.Concat(m.gm.okDelays, m.players.okDelays), nil
}

// passAcknowledged is pass with the OK read first, so that its delay is exact.
func passAcknowledged(b batch, i int, from, to *link) error {
	to.expect(b.events[i : i+1])
	if err := from.send(b, i, i+1); err != nil {
		return err
	}
	if err := from.awaitOKs(0); err != nil {
		return err
	}
	return to.awaitLive(i + 1)
}
