package node

import (
	"time"

	"gamerelay/policies"
	"gamerelay/relay"
	"gamerelay/relay/admin"
	"gamerelay/relay/relayurl"
)

// info is the node's part of the NIP-11 document. The relay adds its own limits and NIPs.
func (n *Node) info() relay.Info {
	s := n.Settings()
	pubKey, software := "", ""
	// NIP-11 wants a URL that describes the software. Sync recognises a gamerelay by its end.
	if url := n.URL(); url != "" {
		software = relayurl.HTTP(url) + "/docs#gamerelay"
	}
	if len(s.Admin) > 0 {
		pubKey = s.Admin[0].String()
	}
	return relay.Info{
		Name: n.decidedOr(admin.Name, s.Name), Description: n.decidedOr(admin.Description, s.Description),
		Icon: n.decidedOr(admin.Icon, s.Icon), Contact: s.Contact,
		Software: software, Version: n.Version, SupportedNIPs: []int{13, 86}, PubKey: pubKey,
		Limitation: relay.Limitation{
			MinPowDifficulty:     s.MinPow,
			CreatedAtLowerLimit:  int64(s.ClockPast / time.Second),
			CreatedAtUpperLimit:  int64(s.ClockFuture / time.Second),
			CreatedAtWindowKinds: policies.ClockedKinds(),
			RestrictedWrites:     s.MembersOnly || !n.admittedKinds().IsAll(),
		},
	}
}

// decidedOr returns what an administrator has set the field to, or else the setting.
func (n *Node) decidedOr(field, setting string) string {
	if decision, found := n.moderation.Find(admin.Info, field); found {
		return decision.Text
	}
	return setting
}
