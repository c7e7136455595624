package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"gamerelay/relay/httpauth"
)

// maxReply is room for a list of about half a million entries.
const maxReply = 64 << 20

// Client makes NIP-86 calls.
type Client struct {
	HTTP *http.Client
	// URL is the relay's, in its http(s) form.
	URL string
	// Secret is an administrator's key in hex. Without one, calls are not signed.
	Secret string
	// Now dates the signatures.
	Now func() time.Time
}

// Call sends a body that EncodeCall made, and returns the result. An error may hold the relay's own text.
func (c Client) Call(ctx context.Context, body []byte) (json.RawMessage, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", ContentType)
	if c.Secret != "" {
		authorization, err := httpauth.Request{Method: request.Method, Body: body, Time: c.Now()}.Sign(c.URL, c.Secret)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", authorization)
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, fmt.Errorf("read the relay's answer: %w", err)
	}
	var result json.RawMessage
	answer := reply{Result: &result}
	err = json.Unmarshal(text, &answer)
	switch {
	case answer.Error != "":
		return nil, fmt.Errorf("the relay refused: %s", answer.Error)
	case err != nil || result == nil || response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("%s gave no NIP-86 answer, but status %d: %.200q", c.URL, response.StatusCode, bytes.TrimSpace(text))
	}
	return result, nil
}
