package scenario

import (
	"bytes"
	"fmt"
	"net/http"

	"gamerelay/bench/target"
)

// route is one figure's requests, which take turns.
type route struct {
	name     string
	requests []request
}

// request is a path to get, and the test of what comes back.
type request struct {
	path  string
	check func(body []byte) error
}

func single(name, path string, check func(body []byte) error) route {
	return route{name, []request{{path, check}}}
}

// spread asks about a hundred of the ids, from all over the list, so that no one answer stays in a cache.
func spread(name string, ids []string, about func(id string) request) route {
	r := route{name: name}
	for i := 0; i < len(ids); i += max(1, len(ids)/100) {
		r.requests = append(r.requests, about(ids[i]))
	}
	return r
}

// browser gets paths of the relay over one connection, uncompressed and never conditionally.
type browser struct {
	*trial
	client http.Client
	accept string
	body   bytes.Buffer
}

// measureRoutes reports the median time from each route's request to the last byte of its answer.
func (t *trial) measureRoutes(accept string, routes []route) error {
	b := &browser{trial: t, accept: accept, client: http.Client{
		Transport: &http.Transport{DialContext: target.DialLoopback, DisableCompression: true}, Timeout: t.Settings.Timeout,
	}}
	defer b.client.CloseIdleConnections()
	for _, r := range routes {
		if err := b.measure(r); err != nil {
			return err
		}
	}
	return nil
}

// measure keeps each answer that differs from the one before, and checks those off the clock.
func (b *browser) measure(r route) error {
	answers := make([][][]byte, len(r.requests))
	err := b.measureMedian(r.name, func(i int) error {
		i %= len(r.requests)
		body, err := b.get(r.requests[i].path)
		if n := len(answers[i]); n == 0 || !bytes.Equal(body, answers[i][n-1]) {
			answers[i] = append(answers[i], bytes.Clone(body))
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, asked := range r.requests {
		for _, body := range answers[i] {
			if err := asked.check(body); err != nil {
				return fmt.Errorf("%s: %w", asked.path, err)
			}
		}
	}
	return nil
}

// get returns the body of a 200, which is valid until the next call.
func (b *browser) get(path string) ([]byte, error) {
	asking, err := http.NewRequestWithContext(b.ctx, http.MethodGet, b.site()+path, nil)
	if err != nil {
		return nil, err
	}
	asking.Header.Set("Accept", b.accept)
	response, err := b.client.Do(asking)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	b.body.Reset()
	if _, err := b.body.ReadFrom(response.Body); err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%w: %s got %s: %.200q", ErrRefused, path, response.Status, b.body.Bytes())
	}
	return b.body.Bytes(), nil
}

// mentions is the check that an answer holds each of the texts.
func mentions(texts ...string) func([]byte) error {
	return func(body []byte) error {
		for _, text := range texts {
			if !bytes.Contains(body, []byte(text)) {
				return fmt.Errorf("%w: the answer lacks %s: %.200q", ErrLost, text, body)
			}
		}
		return nil
	}
}
