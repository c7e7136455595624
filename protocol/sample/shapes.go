package sample

// NIP-GM events, as its reference implementation writes them.
var (
	Announcement = New(32600, "d|com.example.dice", "version|1.0.0", "relays|wss://a.example|wss://b.example", "modes|verified")
	Request      = New(21602, "game|com.example.dice", "version|1.0.0").By(Alice)
	Offer        = New(21602, "e|"+OtherID, "p|"+Alice, "a|32600:"+GM+":com.example.dice", "capacity|999")
	Lobby        = New(32601, "d|table:1", "game|com.example.dice", "version|1.0.0", "visibility|public",
		"join|before", "start|ready", "status|open", "p|"+Alice+"||ready", "p|"+Bob+"||joined")
	Join     = New(2600, "action|join", "a|32601:"+GM+":table:1", "p|"+GM).By(Alice)
	Move     = New(2600, "action|move", Root, "p|"+GM, "ephemeral|"+OtherID).By(Alice).Saying("AgqFciphertext==")
	Response = New(2600, "action|response", "e|"+OtherID, "p|"+Alice, Root)
	Start    = New(2601, "state|start", "a|32601:"+GM+":table:1", "p|"+Bob, "p|"+Alice,
		"game|com.example.dice", "version|1.0.0").WithID(GameID)
	Delta  = New(2601, "state|delta", Root, "seq|7", "p|"+Alice, "p|"+Bob)
	Status = New(21601, "state|status", Root, "seq|7")
	End    = New(2601, "state|end", Root, "p|"+Alice, "p|"+Bob)
	Head   = New(32602, "d|"+GameID, Root, "seq|0", "game|com.example.dice", "version|1.0.0")
)

// Sashité events.
var (
	RuleSystem = New(3417, "game|sanki", "x|"+OtherID, "abi|example.abi/1", "url|https://a.example/m.wasm",
		"spec|"+GameID+"|https://a.example/spec", "source|https://a.example/repo|v1", "nonce|77|16").WithID(RulesID)
	Challenge   = New(3420, "p|"+Bob+"||opponent", "game|sanki", RulesTag, "nonce|77|10").By(Alice)
	Ply         = New(3423, "e|"+GameID+"||game_session", "p|"+Bob+"||opponent", "step|1", "nonce|77|10").By(Alice)
	Composition = New(3440, "game|sanki", "objective|mate", "moves|2", "L|ns", "l|sanki|ns", "l|sanki:mate|ns",
		"l|sanki:mate:2|ns", "p|"+Bob+"||validator", "nonce|77|10").By(Alice).Saying("{}")
	Validation      = New(3441, "e|"+OtherID+"||composition", "p|"+Alice+"||composer").By(Bob).Saying("valid")
	ChallengePolicy = New(30420, "d|sanki", "mode|rating", "max_delta|200").By(Alice)
)

// All returns every sample.
func All() []Draft {
	return []Draft{
		Announcement, Request, Offer, Lobby, Join, Move, Response, Start, Delta, Status, End, Head,
		RuleSystem, Challenge, Ply, Composition, Validation, ChallengePolicy,
	}
}
