package web

import (
	"net/url"

	"gamerelay/index/rulesystems"
	"gamerelay/protocol/sashite"
)

type ruleSystemList struct {
	frame
	Filter  moduleFilter
	Systems []ruleSystem
	Pager   pager
}

type ruleSystem struct {
	rulesystems.RuleSystem
	Label     string
	Publisher person
	Published moment
	Links     []outsideLink
	Share     share
}

// outsideLink is an address from an event. Pages show its host, so that it cannot pass for the relay's own.
type outsideLink struct{ Name, URL, Host string }

func ruleSystemsPage(v *visit) (page, error) {
	listed, err := rulesystems.List(v.view, rulesystems.Filter{Game: v.query.Get("game")}, v.pageOf(12, listCursor), v.ModuleHeld)
	return &ruleSystemList{
		Title: "Rule systems", Section: "/rule-systems",
		Filter:  v.moduleFilter(each(listed.Items, func(system rulesystems.RuleSystem) string { return system.Game })),
		Systems: each(listed.Items, v.ruleSystem), Pager: v.pager(listCursor, listed.Next),
	}, err
}

func (v *visit) ruleSystem(system rulesystems.RuleSystem) ruleSystem {
	event, author := system.Event.Unpack(), system.Event.Author()
	shown := ruleSystem{
		RuleSystem: system, Label: clip(event.Content, maxPhraseLength), Publisher: v.person(author),
		Published: v.moment(system.Event.CreatedAt()), Share: v.shareEvent(system.Event.ID(), author),
	}
	parsed, _ := sashite.ParseRuleSystem(&event.Event) // the index holds no other
	shown.addLink("Specification", parsed.SpecURL)
	shown.addLink("Source", parsed.SourceURL)
	mirrors := parsed.URLs()
	for _, mirror := range mirrors[:min(len(mirrors), 3)] {
		shown.addLink("Module", mirror)
	}
	return shown
}

// addLink passes over any address that is not http(s).
func (r *ruleSystem) addLink(name, address string) {
	const maxLength = 2048
	parsed, err := url.Parse(address)
	if err == nil && len(address) <= maxLength && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http") {
		r.Links = append(r.Links, outsideLink{name, address, clip(parsed.Host, maxPhraseLength)})
	}
}
