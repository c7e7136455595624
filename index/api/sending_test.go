package api

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"

	"gamerelay/bench/traffic"
	"gamerelay/index/gamelog"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

func TestALargeLogWaitsForRoomAndASmallOneDoesNot(t *testing.T) {
	generator := traffic.New(1, time.Now())
	large, small := generator.Game(traffic.GameOptions{Rounds: 3, Padding: smallLogBytes / 2}), generator.Game(traffic.GameOptions{Rounds: 1})
	held := storetest.Open(t, t.TempDir(), store.Options{})
	held.Add(append(large.Stored(), small.Stored()...)...)
	records := &gameRecords{&server{Options: Options{Store: held.Store}}, gamelog.NewGate(), semaphore.NewWeighted(maxSendingBytes)}
	reserve := func(ctx context.Context, game traffic.Game) (int64, error) {
		id, _ := wire.ParseID(game.ID)
		_, reserved, err := records.reserveLog(httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil), id)
		return reserved, err
	}
	records.sending.TryAcquire(maxSendingBytes)

	done := make(chan int64)
	go func() {
		reserved, err := reserve(t.Context(), large)
		if err != nil {
			t.Error(err)
		}
		done <- reserved
	}()
	for records.sending.TryAcquire(0) && !t.Failed() { // which fails once somebody waits
		time.Sleep(time.Millisecond)
	}
	if reserved, err := reserve(t.Context(), small); reserved != 0 || err != nil {
		t.Errorf("the small log took %d bytes: %v", reserved, err)
	}
	records.sending.Release(maxSendingBytes)
	reserved := <-done
	if records.sending.Release(reserved); reserved <= smallLogBytes || !records.sending.TryAcquire(maxSendingBytes) {
		t.Errorf("the large log took %d bytes, or kept some", reserved)
	}
}
