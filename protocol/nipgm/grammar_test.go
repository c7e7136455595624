package nipgm_test

import (
	"strings"
	"testing"

	"gamerelay/protocol/nipgm"
	s "gamerelay/protocol/sample"
)

const secondRoot = "e|" + s.OtherID + "||root"

func TestReferencesAreHexOnEveryKind(t *testing.T) {
	for name, draft := range map[string]s.Draft{
		"2600": s.Move, "21600": s.Move.As(21600), "2601": s.Delta, "21601": s.Status,
		"21602": s.Offer, "32600": s.Announcement, "32601": s.Lobby, "32602": s.Head,
	} {
		s.Run(t, nipgm.Check,
			s.Accept(name+" as sent", draft),
			s.Accept(name+" unknown tags", draft.Add("client|x", "P|npub1x", "alt")),
			s.Refuse(name+" npub", draft.Add("p|npub1qqq"), "a p tag"),
			s.Refuse(name+" uppercase key", draft.Add("p|"+strings.ToUpper(s.Bob)), "a p tag"),
			s.Refuse(name+" valueless p", draft.Add("p"), "a p tag"),
			s.Refuse(name+" nevent", draft.Add("e|nevent1qqq"), "an e tag"),
			s.Refuse(name+" naddr", draft.Add("a|naddr1qqq"), "an a tag"),
			s.Refuse(name+" npub in an address", draft.Add("a|32601:npub1qqq:x"), "an a tag"),
		)
	}
}

func TestMessageGrammar(t *testing.T) {
	s.Run(t, nipgm.Check,
		s.Accept("join", s.Join),
		s.Accept("unknown action", s.Join.Set("action|taunt")),
		s.Accept("relay hint", s.Move.Set("e|"+s.GameID+"|wss://a.example|root")),
		s.Accept("the same root twice", s.Move.Add(s.Root)),
		s.Accept("ephemeral presence", s.Join.Set("action|presence").As(21600)),
		s.Refuse("stored presence", s.Join.Set("action|presence"), "kind 21600"),
		s.Refuse("no action", s.Move.Drop("action"), "one action"),
		s.Refuse("empty action", s.Move.Set("action"), "one action"),
		s.Refuse("two actions", s.Move.Add("action|response"), "one action"),
		s.Refuse("move without a game", s.Move.Drop("e"), "name its game"),
		s.Refuse("move with an unmarked e", s.Move.Set("e|"+s.GameID), "name its game"),
		s.Refuse("move in two games", s.Move.Add(secondRoot), "one game"),
		s.Refuse("response in two games", s.Response.Add(secondRoot), "one game"),
	)
}

func TestStateGrammar(t *testing.T) {
	abort, private := s.End.Set("state|abort"), s.Delta.Set("state|private")
	s.Run(t, nipgm.Check,
		s.Accept("start", s.Start),
		s.Accept("end", s.End),
		s.Accept("abort", abort),
		s.Accept("private", private),
		s.Accept("casual private", private.As(21601)),
		s.Accept("unknown state", s.End.Set("state|paused")),
		s.Accept("status without seq", s.Status.Drop("seq")),
		s.Accept("padded seq", s.Delta.Set("seq|007")),
		s.Refuse("no state", s.Delta.Drop("state"), "one state"),
		s.Refuse("two states", s.Delta.Add("state|end"), "one state"),
		s.Refuse("ephemeral start", s.Start.As(21601), "kind 2601"),
		s.Refuse("ephemeral end", s.End.As(21601), "kind 2601"),
		s.Refuse("ephemeral abort", abort.As(21601), "kind 2601"),
		s.Refuse("stored status", s.Status.As(2601), "kind 21601"),
		s.Refuse("start without game", s.Start.Drop("game"), "game tag"),
		s.Refuse("start without version", s.Start.Drop("version"), "version tag"),
		s.Refuse("start without players", s.Start.Drop("p"), "p tag"),
		s.Refuse("start without lobby", s.Start.Drop("a"), "own author"),
		s.Refuse("start from another's lobby", s.Start.By(s.Bob), "own author"),
		s.Refuse("start from an announcement", s.Start.Set("a|32600:"+s.GM+":x"), "own author"),
		s.Refuse("start from a nameless lobby", s.Start.Set("a|32601:"+s.GM+":"), "own author"),
		s.Refuse("start with an e", s.Start.Add("e|"+s.OtherID), "no e tag"),
		s.Refuse("no root", s.End.Drop("e"), "exactly one e"),
		s.Refuse("unmarked root", s.Delta.Set("e|"+s.GameID), "exactly one e"),
		s.Refuse("two roots", s.Delta.Add(secondRoot), "exactly one e"),
		s.Refuse("a spare e", s.Delta.Add("e|"+s.OtherID), "exactly one e"),
		s.Refuse("unknown state with a spare e", s.End.Set("state|paused").Add("e|"+s.OtherID), "exactly one e"),
		s.Refuse("delta without seq", s.Delta.Drop("seq"), "seq tag"),
		s.Refuse("private without seq", private.Drop("seq"), "seq tag"),
		s.Refuse("negative seq", s.Delta.Set("seq|-1"), "seq tag"),
		s.Refuse("two seqs", s.Delta.Add("seq|8"), "seq tag"),
	)
}

func TestDiscoveryAndAddressableGrammar(t *testing.T) {
	s.Run(t, nipgm.Check,
		s.Accept("request with only a game", s.Request.Drop("version")),
		s.Accept("offer with only an e", s.New(21602, "e|"+s.OtherID)),
		s.Refuse("request without game", s.Request.Drop("game"), "game tag"),
		s.Refuse("offer without e", s.Offer.Drop("e"), "e tag"),
		s.Refuse("announcement without d", s.Announcement.Drop("d"), "d tag"),
		s.Refuse("announcement without version", s.Announcement.Drop("version"), "version tag"),
		s.Accept("least lobby", s.New(32601, "d|x", "game|y", "version|1")),
		s.Refuse("lobby whose first d is empty", s.Lobby.Set("d", "d|x"), "d tag"),
		s.Refuse("lobby without game", s.Lobby.Drop("game"), "game tag"),
		s.Refuse("lobby without version", s.Lobby.Drop("version"), "version tag"),
		s.Accept("least head", s.New(32602, "d|"+s.GameID)),
		s.Refuse("head without d", s.Head.Drop("d"), "game id"),
		s.Refuse("head named freely", s.Head.Set("d|table"), "game id"),
		s.Refuse("head of two games", s.Head.Add("d|"+s.OtherID), "game id"),
		s.Accept("a kind outside NIP-GM", s.New(1, "p|npub1qqq")),
	)
}

func TestWhereTheReferenceImplementationDepartsFromTheSpecification(t *testing.T) {
	create := s.Join.Set("action|create", "a|32600:"+s.GM+":com.example.dice")
	s.Run(t, nipgm.Check,
		s.Accept("private lobby is published", s.Lobby.Set("visibility|private")),
		s.Accept("lobby names its game as root and stays active", s.Lobby.Set("status|active").Add(s.Root)),
		s.Accept("head at seq 0", s.Head),
		s.Accept("encrypted move", s.Move),
		s.Accept("plaintext move", s.Move.Drop("ephemeral").Saying(`{"seq":1}`)),
		s.Accept("delta with applied and system", s.Delta.Saying(`{"applied":[],"system":{"type":"timeout"}}`)),
		s.Accept("last delta without p", s.Delta.Drop("p")),
		s.Accept("closed lobby without p", s.Lobby.Set("status|closed").Drop("p")),
		s.Accept("lobby response without root", s.Response.Set("e|"+s.OtherID).Saying(`{"lobby":"32601:`+s.GM+`:x"}`)),
		s.Accept("casual response", s.Response.As(21600)),
		s.Accept("own capabilities", s.Announcement.Saying(`{"capabilities":["commit-reveal"]}`)),
		s.Accept("announcement without relays", s.Announcement.Drop("relays")),
		s.Accept("create without game or version", create.Saying(`{"config":{}}`)),
		s.Accept("generated lobby id", s.Lobby.Set("d|com.example.dice-1800000000-1")),
		s.Accept("status with remaining", s.Status.Saying(`{"seq":7,"received":{},"remaining":30}`)),
		s.Accept("capacity 999", s.Offer),
		s.Accept("start without e", s.Start),
	)
}
