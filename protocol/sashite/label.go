package sashite

import "strings"

// IsLabel reports whether s is an index label: <game>, <game>:<objective> or <game>:<objective>:<moves>.
func IsLabel(s string) bool {
	game, rest, hasObjective := strings.Cut(s, ":")
	objective, moves, hasMoves := strings.Cut(rest, ":")
	return IsGame(game) && (!hasObjective || IsObjective(objective)) && (!hasMoves || isPositive(moves))
}
