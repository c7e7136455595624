package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"gamerelay/bench/traffic"
	"gamerelay/index"
	"gamerelay/index/api"
	"gamerelay/index/puzzles/puzzlestest"
	"gamerelay/relay/store"
	"gamerelay/relay/store/storetest"
)

func BenchmarkPuzzles(b *testing.B) {
	for _, size := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			g := traffic.New(1, start)
			validators := g.Keys(3)
			s := storetest.Open(b, b.TempDir(), store.Options{Rules: store.Rules{Projections: index.Projections()}})
			for batch := range slices.Chunk(puzzlestest.Corpus(g, size, validators), 500) {
				s.Add(batch...)
			}
			handler := api.New(api.Options{Store: s.Store})
			one := "validator=" + validators[0].Public
			three := one + "&validator=" + validators[1].Public + "&validator=" + validators[2].Public
			for _, c := range [][2]string{
				{"page", "?" + one},
				{"page-label", "?label=sanki:mate:2&" + one},
				{"page-rare-theme", "?game=sanki&theme=rare&" + one},
				{"page-3-validators", "?" + three},
				{"facets", "/facets?" + one},
				{"facets-3-validators", "/facets?" + three},
			} {
				b.Run(c[0], func(b *testing.B) {
					request := httptest.NewRequest(http.MethodGet, "/api/v1/puzzles"+c[1], nil)
					for b.Loop() {
						response := httptest.NewRecorder()
						response.Body = nil
						if handler.ServeHTTP(response, request); response.Code != http.StatusOK {
							b.Fatal(response.Code)
						}
					}
				})
			}
		})
	}
}
