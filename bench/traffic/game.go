package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/nbd-wtf/go-nostr"
)

// The NIP-GM kinds.
const (
	KindMessage          = 2600
	KindState            = 2601
	KindEphemeralMessage = 21600
	KindEphemeralState   = 21601
	KindDiscovery        = 21602
	KindAnnouncement     = 32600
	KindLobby            = 32601
	KindHead             = 32602
)

// The game module that is played unless GameOptions names another, and the version of every module.
const (
	DefaultModule = "net.example.orders"
	ModuleVersion = "1.0.0"
)

// GameOptions shapes a game. The zero value is a finished, verified game of six simultaneous rounds of
// sealed moves between two players, from a public lobby.
type GameOptions struct {
	GM        Key    // default: a new key
	Players   []Key  // in seat order; default: Seats new keys
	Seats     int    // default 2
	Module    string // default DefaultModule
	Rounds    int    // the number of deltas; default 6
	Revisions int    // move events per acting player and round, the last one final; default 1
	HeadEvery int    // deltas between heads; default 10
	Padding   int    // extra bytes in each delta's patch
	Seconds   int    // from the lobby's creation to the last round; default one a round, at most 300

	Casual     bool // messages, deltas and private states use the ephemeral kinds
	Private    bool // the lobby has visibility=private
	Unfinished bool // no end event: the last delta awaits the next move
	NoStatus   bool // no status events
	NoLobbying bool // nothing between the announcement and the start, which spares most of a short game's signing
	// Plaintext has players take turns with public moves, and deals a private state every other round.
	// It is the cheap shape for load: a long game's stored events average about 666 bytes, 60% the GM's.
	Plaintext bool
}

// Game is one honest match. Its last round is dated at the generator's time and the rest earlier, except
// that each rewrite of a lobby or head is at least a second after the last, and so may run ahead.
type Game struct {
	ID      string // the id of Start
	GM      Key
	Players []Key  // in seat order
	LobbyID string // the lobby's d tag

	// Events holds everything in play order, ephemeral events and superseded versions included.
	// The first is the announcement, which is the same event for all of a generator's games of one GM and module.
	Events []*nostr.Event

	// The rest point into Events.
	Start  *nostr.Event
	Lobby  *nostr.Event // the last version, status=active
	Head   *nostr.Event // the last version
	Rounds []Round
	End    *nostr.Event // nil if unfinished
}

// Round is a delta and the moves it cites, every revision included.
type Round struct {
	Moves []*nostr.Event
	Delta *nostr.Event
}

// Game plays one game.
func (g *Generator) Game(options GameOptions) Game { return g.Games(1, options)[0] }

// Games plays n games on every core. They share the keys named in options, and no others.
func (g *Generator) Games(n int, options GameOptions) []Game {
	tables := make([]*table, n)
	for i := range tables {
		tables[i] = newTable(g.fork(), options)
	}
	inParallel(n, func(i int) { tables[i].play() })

	games := make([]Game, n)
	var drafts []draft
	for i, t := range tables {
		games[i] = t.game
		drafts = append(drafts, t.drafts...)
	}
	inParallel(len(drafts), func(i int) { drafts[i].author.sign(drafts[i].event) })
	return games
}

// Stored returns, in play order, the events that are not ephemeral, superseded versions included.
func (game Game) Stored() []*nostr.Event {
	return slices.DeleteFunc(slices.Clone(game.Events), (*nostr.Event).IsEphemeral)
}

// Kept returns, in play order, what a relay ends up holding: Stored without superseded versions.
func (game Game) Kept() []*nostr.Event {
	return slices.DeleteFunc(game.Stored(), func(event *nostr.Event) bool {
		return (event.Kind == KindLobby && event != game.Lobby) || (event.Kind == KindHead && event != game.Head)
	})
}

// Log returns, in play order, what {"kinds":[2600,2601],"#e":[ID]} matches. That leaves out Start.
func (game Game) Log() []*nostr.Event {
	filter := nostr.Filter{Kinds: []int{KindMessage, KindState}, Tags: nostr.TagMap{"e": {game.ID}}}
	return slices.DeleteFunc(slices.Clone(game.Events), func(event *nostr.Event) bool { return !filter.Matches(event) })
}

// Root returns the tag by which an event belongs to the game.
func (game Game) Root() nostr.Tag { return nostr.Tag{"e", game.ID, "", "root"} }

// draft is an event that awaits its author's signature.
type draft struct {
	event  *nostr.Event
	author Key
}

// table is a game being played.
type table struct {
	*Generator
	options GameOptions
	game    Game
	drafts  []draft

	clock                  nostr.Timestamp
	messageKind, stateKind int
	channels               []func() [32]byte // by seat, the NIP-44 key shared with the GM
	tiles                  []int             // by seat, how far the player has advanced
	seed, salt             [32]byte
}

func newTable(g *Generator, options GameOptions) *table {
	options.Seats = cmp.Or(len(options.Players), options.Seats, 2)
	options.Module = cmp.Or(options.Module, DefaultModule)
	options.Rounds = cmp.Or(options.Rounds, 6)
	options.Seconds = cmp.Or(options.Seconds, min(options.Rounds, longestGameSeconds))
	options.Revisions = cmp.Or(options.Revisions, 1)
	options.HeadEvery = cmp.Or(options.HeadEvery, 10)
	t := &table{Generator: g, options: options, messageKind: KindMessage, stateKind: KindState}
	if options.Casual {
		t.messageKind, t.stateKind = KindEphemeralMessage, KindEphemeralState
	}
	return t
}

func (t *table) play() {
	t.game.GM = t.keyOrNew(t.options.GM)
	if t.game.Players = t.options.Players; len(t.game.Players) == 0 {
		t.game.Players = t.Keys(t.options.Seats)
	}
	for _, player := range t.game.Players {
		t.channels = append(t.channels, sync.OnceValue(func() [32]byte { return player.ConversationKey(t.game.GM) }))
	}
	t.tiles = make([]int, t.options.Seats)

	t.announce()
	t.setClock(0)
	t.game.LobbyID = fmt.Sprintf("%s-%d-%d", t.options.Module, t.clock, t.random.Uint64()>>16)
	if !t.options.NoLobbying {
		t.fillLobby()
	}
	t.start()
	for seq := 1; seq <= t.options.Rounds; seq++ {
		t.setClock(seq)
		t.playRound(seq)
	}
	if !t.options.Unfinished {
		t.end()
	}
}

// longestGameSeconds keeps a game's ephemeral events well inside the ten minutes that a relay allows them.
const longestGameSeconds = 300

// setClock spreads the rounds evenly over the game's time, so that the last is played now.
func (t *table) setClock(seq int) {
	rounds := t.options.Rounds
	t.clock = t.now - nostr.Timestamp((rounds-seq)*t.options.Seconds/rounds)
}

func (t *table) emit(author Key, kind int, tags nostr.Tags, content string) *nostr.Event {
	return t.emitAt(t.clock, author, kind, tags, content)
}

// rewrite emits the GM's next version of an addressable event, dated so that it replaces previous.
func (t *table) rewrite(previous *nostr.Event, kind int, tags nostr.Tags, content string) *nostr.Event {
	at := t.clock
	if previous != nil {
		at = max(at, previous.CreatedAt+1)
	}
	return t.emitAt(at, t.game.GM, kind, tags, content)
}

func (t *table) emitAt(at nostr.Timestamp, author Key, kind int, tags nostr.Tags, content string) *nostr.Event {
	event := author.draft(nostr.Event{CreatedAt: at, Kind: kind, Tags: tags, Content: content})
	t.game.Events = append(t.game.Events, event)
	t.drafts = append(t.drafts, draft{event, author})
	return event
}
