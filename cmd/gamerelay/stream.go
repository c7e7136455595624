package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"gamerelay/cmd/gamerelay/control"
	"gamerelay/cmd/gamerelay/node"
)

// stream calls one of the node's data routes. What read is given ends in an error unless the route succeeds.
func (f folder) stream(ctx context.Context, path string, query url.Values, body io.Reader, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, control.URL+path+"?"+query.Encode(), body)
	if err != nil {
		return err
	}
	response, err := f.Do(request)
	if err == nil {
		defer response.Body.Close()
		err = read(node.ReadStream(response))
	}
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// eachReport returns a reader of a stream of reports.
func eachReport[T node.CheckReport | node.ImportReport](visit func(T)) func(io.Reader) error {
	return func(stream io.Reader) error {
		for reports := json.NewDecoder(stream); ; {
			var report T
			if err := reports.Decode(&report); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			visit(report)
		}
	}
}
