package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const retryPause = 100 * time.Millisecond

// fatal is an error that trying again cannot mend.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

func isFatal(err error) bool { return errors.As(err, new(fatal)) }

// persist repeats attempt until it succeeds, fails fatally, or ctx ends. It logs a wait that grows long.
func (l *Link) persist(ctx context.Context, waiting string, attempt func() error) error {
	const firstReport, reportGap = 3 * time.Second, 30 * time.Second
	for report := time.Now().Add(firstReport); ; {
		err := attempt()
		if err == nil || isFatal(err) {
			return err
		}
		if ctx.Err() == nil && time.Now().After(report) {
			l.Log.Warn(waiting, "error", err)
			report = time.Now().Add(reportGap)
		}
		if !pause(ctx, retryPause) {
			return fmt.Errorf("%s: %w (%w)", waiting, err, ctx.Err())
		}
	}
}

// pause reports whether ctx has outlasted the wait.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
