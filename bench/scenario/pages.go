package scenario

// pages checks that each page shows something that only the right data can put there.
func pages(t *trial) error {
	lib, err := t.loadLibrary()
	if err != nil {
		return err
	}
	const whole = "</html>"
	trusting, ofModule := "?validator="+lib.validator.Public, "?game="+lib.module
	puzzles, games := lib.puzzleIDs(anyPuzzle), lib.gameIDs(false)
	return t.measureRoutes("text/html", []route{
		single("home", "/", mentions(whole, "/games/")),
		single("lobbies", "/lobbies"+ofModule, mentions(whole, "naddr1")),
		single("games", "/games"+ofModule, mentions(whole, games[0])),
		spread("one game", games, func(id string) request { return request{"/games/" + id, mentions(whole, id)} }),
		single("game of 1,000 events", "/games/"+lib.long.ID, mentions(whole, lib.long.ID)),
		single("puzzles", "/puzzles"+trusting, mentions(whole, puzzles[0])),
		spread("one puzzle", puzzles, func(id string) request { return request{"/puzzles/" + id + trusting, mentions(whole, id, "<svg")} }),
		single("rule systems", "/rule-systems", mentions(whole, "example.sanki.kernel-abi/1")),
		single("docs", "/docs", mentions(whole, "/puzzles/facets")),
	})
}
