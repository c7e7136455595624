package blobs

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"gamerelay/relay/httpauth"
	"gamerelay/relay/wire"
	"gamerelay/relay/wire/tag"
)

const (
	kindAuthorization = 24242
	digestHeader      = "X-SHA-256"
	// clockSkew spares a client whose clock is a little fast.
	clockSkew = time.Minute
)

// authorize returns the blobs, at least one, that the request's body may turn out to be.
func (s *Server) authorize(r *http.Request) ([]Digest, error) {
	token, err := httpauth.Event(r.Header.Get("Authorization"), s.options.Verifier)
	if err == nil {
		err = s.checkToken(token)
	}
	if err != nil {
		return nil, refusal{http.StatusUnauthorized, err.Error()}
	}
	named, err := namedDigests(token, r.Header.Get(digestHeader))
	if err != nil {
		return nil, err
	}
	var allowed []Digest
	var refused error
	for _, digest := range named {
		err := s.options.MayUpload(r.Context(), token.Packed.Author(), digest)
		if _, isRefusal := errors.AsType[refusal](err); isRefusal {
			refused = err
			continue
		}
		if err != nil {
			return nil, err
		}
		allowed = append(allowed, digest)
	}
	if allowed == nil {
		return nil, refused
	}
	return allowed, nil
}

func (s *Server) checkToken(token *wire.Event) error {
	now := s.options.Now()
	expiration, err := token.Expiration()
	switch {
	case token.Kind != kindAuthorization:
		return errors.New("the authorization event must be of kind 24242")
	case token.CreatedAt.Time().After(now.Add(clockSkew)):
		return errors.New("the authorization event is dated in the future: check your clock")
	case err != nil || !tag.Has(token.Tags, "expiration"):
		return errors.New("the authorization event needs an expiration tag, in Unix seconds")
	case expiration <= now.Unix():
		return errors.New("the authorization event has expired")
	case !tag.HasValue(token.Tags, "t", "upload"):
		return errors.New("the authorization event needs a t tag that says upload")
	case tag.Has(token.Tags, "server") && !slices.ContainsFunc(tag.Values(token.Tags, "server"), s.isOwnDomain):
		return errors.New("no server tag of the authorization event holds the domain of " + s.options.URLs()[0])
	}
	return nil
}

// isOwnDomain ignores the Host header, which whoever replays a token can choose.
func (s *Server) isOwnDomain(domain string) bool {
	return slices.ContainsFunc(s.options.URLs(), func(own string) bool {
		parsed, err := url.Parse(own)
		return err == nil && strings.EqualFold(parsed.Hostname(), domain)
	})
}

// namedDigests returns the token's x tags, narrowed to the declared digest if there is one.
func namedDigests(token *wire.Event, declared string) (named []Digest, err error) {
	if declared != "" && !tag.IsHex32(declared) {
		return nil, refuse(http.StatusBadRequest, "the %s header must be 64 lowercase hex digits", digestHeader)
	}
	for _, text := range tag.Values(token.Tags, "x") {
		if digest, ok := ParseDigest(text); ok && (declared == "" || text == declared) {
			named = append(named, digest)
		}
	}
	if named == nil {
		return nil, refuse(http.StatusUnauthorized, "the authorization event needs an x tag with the blob's SHA-256, in lowercase hex")
	}
	return named, nil
}
