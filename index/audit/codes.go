package audit

// Code names a sort of finding. Codes are stable; the wording of details is not.
type Code string

// Proof against the GM.
const (
	ForkedChain        Code = "forked_chain"
	SeqMismatch        Code = "seq_mismatch"
	ConflictingResults Code = "conflicting_results"
	SeedMismatch       Code = "seed_commit_mismatch"
	ForeignMove        Code = "foreign_move"
	WrongKey           Code = "wrong_key"
	PlaintextMismatch  Code = "plaintext_mismatch"
	WrongRevision      Code = "revision_not_highest"
)

// Checks that could not be made.
const (
	Unfinished      Code = "unfinished"
	NoDeltas        Code = "no_deltas"
	MissingDeltas   Code = "missing_deltas"
	MissingMove     Code = "cited_move_missing"
	UnreadableState Code = "unreadable_state"
	SeedNotRevealed Code = "seed_not_revealed"
	UnopenedMove    Code = "unopened_move"
	AmbiguousMove   Code = "ambiguous_move"
	RecordTooLarge  Code = "record_too_large"
)

// Remarks, which leave the verdict as it is.
const (
	Aborted         Code = "aborted"
	EndedMidRound   Code = "ended_mid_round"
	UncommittedSeed Code = "uncommitted_seed"
	UncitedMove     Code = "uncited_move"
	UncitedOmitted  Code = "uncited_omitted"
	LooseJSON       Code = "not_strict_json"
	StaleMove       Code = "stale_move"
	Equivocation    Code = "equivocation"
	OddCitation     Code = "odd_citation"
)

// unchecked says what each of the codes that make an audit incomplete leaves open.
var unchecked = map[Code]string{
	Unfinished:      "The rest of the game, and whatever is revealed at its end.",
	NoDeltas:        "The rounds, of which there is no record.",
	MissingDeltas:   "The rounds whose deltas are missing.",
	MissingMove:     "The cited moves that are missing.",
	UnreadableState: "The GM's events whose content could not be read.",
	SeedNotRevealed: "The seed commitment.",
	UnopenedMove:    "The sealed moves that could not be opened.",
	AmbiguousMove:   "The moves that can be read in more than one way.",
	RecordTooLarge:  "The part of the record beyond the size that the relay reads at once.",
}

// Effect returns the best verdict that an audit with such a finding can have.
func (c Code) Effect() Verdict {
	switch c {
	case ForkedChain, SeqMismatch, ConflictingResults, SeedMismatch, ForeignMove, WrongKey, PlaintextMismatch, WrongRevision:
		return Fail
	}
	if unchecked[c] != "" {
		return Incomplete
	}
	return Pass
}
