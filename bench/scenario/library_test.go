package scenario_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"gamerelay/bench/scenario"
	"gamerelay/bench/target"
	"gamerelay/cmd/gamerelay/node/nodetest"
	"gamerelay/internal/clock"
)

// tampering returns a proxy to the relay that passes the answer of one path through change.
func tampering(t *testing.T, relay *nodetest.Relay, path *regexp.Regexp, change func([]byte) []byte) string {
	address, err := url.Parse(relay.HTTPURL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	proxy.ModifyResponse = func(response *http.Response) error {
		if !path.MatchString(response.Request.URL.Path) {
			return nil
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		response.Body = io.NopCloser(bytes.NewReader(change(body)))
		response.Header.Del("Content-Length")
		return err
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http")
}

func TestLibraryScenarios(t *testing.T) {
	t.Parallel()
	relay := nodetest.StartAt(t, clock.NewManual(time.Now()), "--min-pow", "0", "--no-rate-limits")
	runner := &scenario.Runner{
		Relay:    target.Relay{URL: relay.URL},
		Settings: scenario.Settings{Seed: 1, Size: 0.008, Timeout: time.Minute},
	}
	if _, err := runner.Run(t.Context(), named("count"), 0); err != nil {
		t.Fatal(err)
	}
	runner.Settings.Size = 0.0001 // the library stays, and each request is made once
	for _, s := range scenario.All() {
		if !s.OnRequest {
			continue
		}
		if figures, err := runner.Run(t.Context(), s, 0); err != nil || len(figures) == 0 {
			t.Errorf("%s: %d figures, error %v", s.Name, len(figures), err)
		}
	}

	for _, c := range []struct {
		situation, path, old, new string
		want                      error
	}{
		{"a page is empty", "/puzzles$", `(?s)^.*$`, `{"items":[]}`, scenario.ErrLost},
		{"a page lists a stranger", "/puzzles$", `\[\{"id":"`, `[{"id":"0`, scenario.ErrUnexpected},
		{"a facet miscounts", "/facets$", `"count":`, `"count":1`, scenario.ErrUnexpected},
		{"a log lacks its start", "/log$", `^.*\n`, ``, scenario.ErrLost},
		{"a log is out of order", "/log$", `^(.*\n)(.*\n)`, `$2$1`, scenario.ErrReordered},
		{"an honest game fails its audit", "/audit$", `"pass"`, `"fail"`, scenario.ErrLost},
	} {
		runner.Relay.URL = tampering(t, relay, regexp.MustCompile(c.path), func(body []byte) []byte {
			return regexp.MustCompile(c.old).ReplaceAll(body, []byte(c.new))
		})
		if _, err := runner.Run(t.Context(), named("api"), 0); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.situation, err, c.want)
		}
	}
}
