package api

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"gamerelay/bench/traffic"
	"gamerelay/index"
	"gamerelay/index/gamelog"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
	"gamerelay/relay/wire"
)

func TestALargeLogWaitsForRoomAndASmallOneDoesNot(t *testing.T) {
	generator := traffic.New(1, time.Now())
	large, small := generator.Game(traffic.GameOptions{Rounds: 3, Padding: smallAnswerBytes / 2}), generator.Game(traffic.GameOptions{Rounds: 1})
	held := storetest.Open(t, t.TempDir(), store.Options{})
	held.Add(append(large.Stored(), small.Stored()...)...)
	records := &gameRecords{New(Options{Store: held.Store}).(*server), gamelog.NewGate()}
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
	if records.sending.Release(reserved); reserved <= smallAnswerBytes || !records.sending.TryAcquire(maxSendingBytes) {
		t.Errorf("the large log took %d bytes, or kept some", reserved)
	}
}

func TestAnswersInMemoryAreBounded(t *testing.T) {
	generator := traffic.New(1, time.Now())
	held := storetest.Open(t, t.TempDir(), store.Options{Projections: index.Projections()})
	for range 3 {
		rules := generator.RuleSystem(traffic.RuleSystemOptions{Work: traffic.NoWork})
		rules.Content = strings.Repeat("x", smallAnswerBytes/2)
		held.Add(rules)
	}
	s := New(Options{Store: held.Store}).(*server)
	want := func(ctx context.Context, limit string, status int) {
		t.Helper()
		answer := httptest.NewRecorder()
		if s.ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodGet, basePath+"/rule-systems?limit="+limit, nil)); answer.Code != status {
			t.Errorf("limit %s: got %d, want %d", limit, answer.Code, status)
		}
	}
	want(t.Context(), "3", http.StatusOK)
	if !s.sending.TryAcquire(maxSendingBytes) {
		t.Fatal("a large answer kept its room")
	}
	want(t.Context(), "3", http.StatusServiceUnavailable)
	want(t.Context(), "1", http.StatusOK)

	if !s.building.TryAcquire(buildingPlaces()) {
		t.Fatal("an answer kept its place")
	}
	impatient, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	want(impatient, "1", http.StatusServiceUnavailable)
}
