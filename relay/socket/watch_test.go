package socket

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestEachPeriodStartsWithAnOrdinaryCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w watch
		for period := range 3 {
			if w.covers() {
				t.Fatalf("period %d: the first call was covered by no timer", period)
			}
			time.Sleep(watchPeriod - time.Nanosecond)
			if !w.covers() {
				t.Fatalf("period %d: a call before the timer was not covered", period)
			}
			time.Sleep(time.Nanosecond)
			synctest.Wait()
		}
	})
}
