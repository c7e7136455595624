package relay

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"gamerelay/relay/wire"
)

const infoType = "application/nostr+json"

// Info is the NIP-11 document. The relay adds its own NIPs and limits to what is given.
type Info struct {
	Name          string     `json:"name,omitempty"`
	Description   string     `json:"description,omitempty"`
	Icon          string     `json:"icon,omitempty"`
	Contact       string     `json:"contact,omitempty"`
	PubKey        string     `json:"pubkey,omitempty"`
	SupportedNIPs []int      `json:"supported_nips"`
	Software      string     `json:"software,omitempty"`
	Version       string     `json:"version,omitempty"`
	Limitation    Limitation `json:"limitation"`
}

// Limitation is the limits of the NIP-11 document. Clients ignore the members that the NIP lacks.
type Limitation struct {
	MinPowDifficulty     int   `json:"min_pow_difficulty"`
	CreatedAtLowerLimit  int64 `json:"created_at_lower_limit"`
	CreatedAtUpperLimit  int64 `json:"created_at_upper_limit"`
	CreatedAtWindowKinds []int `json:"created_at_window_kinds"`
	RestrictedWrites     bool  `json:"restricted_writes"`
	AuthRequired         bool  `json:"auth_required"`
	PaymentRequired      bool  `json:"payment_required"`

	// The rest is filled in from Limits.
	MaxMessageLength int `json:"max_message_length"`
	MaxSubscriptions int `json:"max_subscriptions"`
	MaxFilters       int `json:"max_filters"`
	MaxFilterValues  int `json:"max_filter_values"`
	MaxLimit         int `json:"max_limit"`
	DefaultLimit     int `json:"default_limit"`
	MaxSubIDLength   int `json:"max_subid_length"`
	MaxEventTags     int `json:"max_event_tags"`
}

// Info returns the NIP-11 document as it stands.
func (r *Relay) Info() Info { return r.settings.Load().document() }

func (s *Settings) document() Info {
	info, limits := s.Info, s.Limits
	info.SupportedNIPs = slices.Sorted(slices.Values(slices.Concat(info.SupportedNIPs, []int{1, 9, 11, 40, 42, 45, 67, 70, 77})))
	l := &info.Limitation
	l.MaxMessageLength, l.MaxEventTags, l.MaxSubIDLength = limits.MessageBytes, limits.Tags, wire.MaxSubscriptionID
	l.MaxSubscriptions, l.MaxFilters, l.MaxFilterValues = limits.Subscriptions, limits.Filters, limits.FilterValues
	l.MaxLimit, l.DefaultLimit = limits.MaxLimit, limits.DefaultLimit
	return info
}

func wantsInfo(request *http.Request) bool {
	return strings.Contains(strings.ToLower(strings.Join(request.Header.Values("Accept"), ",")), infoType)
}

func serveInfo(w http.ResponseWriter, request *http.Request, settings *Settings) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Access-Control-Allow-Headers", "Accept, Authorization, Content-Type")
	header.Set("Access-Control-Allow-Methods", "GET, HEAD, POST, OPTIONS")
	// Sashité's web app sets its clock by this header, so it must be readable and never stale.
	header.Set("Access-Control-Expose-Headers", "Date")
	header.Set("Cache-Control", "no-store")
	if request.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	header.Set("Content-Type", infoType)
	_ = json.NewEncoder(w).Encode(settings.document()) // a client that has gone needs no answer
}
