package sashite

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"slices"
)

// gameSanki is the one game whose moves, and their order, are known here.
const gameSanki = "sanki"

// The reasons for which a composition has no canonical line.
var (
	ErrUnknownGame = errors.New("the order of this game's moves is not known")
	ErrCertificate = errors.New("a certificate must read [move,[[reply,certificate],...]], with each reply once")
)

// Move is a half-move of Sanki: its source, destination and actor. A drop has no
// source and an ordinary move no actor; the empty string stands for that null.
type Move [3]string

// CanonicalLine returns the half-moves that a client shows as the solution: at
// each turn the reply that resists longest, and of equals the least, with null
// before any text. It checks the certificate's shape, never the legality of a move.
func (e Envelope) CanonicalLine(game string) ([]Move, error) {
	if game != gameSanki {
		return nil, ErrUnknownGame
	}
	// The decoder's bound on nesting is also the bound on our recursion.
	r := certificateReader{decoder: jsontext.NewDecoder(bytes.NewBuffer(e.Certificate))}
	line := r.certificate()
	if r.broken {
		return nil, ErrCertificate
	}
	slices.Reverse(line)
	return line, nil
}

// certificateReader reads no further once it has met anything unexpected.
type certificateReader struct {
	decoder *jsontext.Decoder
	broken  bool
}

// certificate returns the subtree's canonical line backwards, so that each level only appends.
func (r *certificateReader) certificate() (longest []Move) {
	r.expect('[')
	move := r.move()
	r.expect('[')
	var replies []Move
	for !r.broken && r.decoder.PeekKind() == '[' {
		r.expect('[')
		reply := r.move()
		line := append(r.certificate(), reply)
		r.expect(']')
		if len(line) > len(longest) || len(line) == len(longest) && compareMoves(reply, longest[len(longest)-1]) < 0 {
			longest = line
		}
		replies = append(replies, reply)
	}
	r.expect(']')
	r.expect(']')
	slices.SortFunc(replies, compareMoves)
	r.broken = r.broken || len(slices.Compact(replies)) < len(replies)
	return append(longest, move)
}

func compareMoves(a, b Move) int { return slices.Compare(a[:], b[:]) }

func (r *certificateReader) move() (move Move) {
	r.expect('[')
	move = Move{r.textOrNull(), r.text(), r.textOrNull()}
	r.expect(']')
	return move
}

func (r *certificateReader) textOrNull() string {
	if r.decoder.PeekKind() == 'n' {
		r.expect('n')
		return ""
	}
	return r.text()
}

func (r *certificateReader) text() (text string) {
	if token := r.expect('"'); !r.broken {
		text = token.String()
	}
	r.broken = text == ""
	return text
}

func (r *certificateReader) expect(kind jsontext.Kind) jsontext.Token {
	if r.broken {
		return jsontext.Null
	}
	token, err := r.decoder.ReadToken()
	r.broken = err != nil || token.Kind() != kind
	return token
}

// MarshalJSONTo writes the move as a certificate has it.
func (m Move) MarshalJSONTo(out *jsontext.Encoder) error {
	err := out.WriteToken(jsontext.BeginArray)
	for _, part := range m {
		token := jsontext.Null
		if part != "" {
			token = jsontext.String(part)
		}
		err = errors.Join(err, out.WriteToken(token))
	}
	return errors.Join(err, out.WriteToken(jsontext.EndArray))
}
