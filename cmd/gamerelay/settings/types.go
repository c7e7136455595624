package settings

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"gamerelay/internal/pubkey"
	"gamerelay/relay/relayurl"
	"gamerelay/relay/wire"
)

// popList takes a flag's value as items separated by commas or spaces.
func popList(ctx *kong.DecodeContext, what string) ([]string, error) {
	var text string
	err := ctx.Scan.PopValueInto(what, &text)
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }), err
}

// Keys is public keys, each given as hex or npub.
type Keys []wire.Key

// Decode takes a list, and any keys that follow it as arguments of their own. The flag can be repeated.
func (k *Keys) Decode(ctx *kong.DecodeContext) error {
	items, err := popList(ctx, "key")
	for _, item := range items {
		key, err := pubkey.Parse(item)
		if err != nil {
			return err
		}
		*k = append(*k, key)
	}
	for ctx.Scan.Peek().IsValue() {
		key, notKey := pubkey.Parse(ctx.Scan.Peek().String())
		if notKey != nil {
			break
		}
		*k = append(*k, key)
		ctx.Scan.Pop()
	}
	return err
}

// Networks is IP networks; a lone address stands for itself.
type Networks []netip.Prefix

// Decode takes a list. The flag can be repeated.
func (n *Networks) Decode(ctx *kong.DecodeContext) error {
	items, err := popList(ctx, "network")
	for _, item := range items {
		network, err := netip.ParsePrefix(item)
		if address, notAddress := netip.ParseAddr(item); notAddress == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return fmt.Errorf("%q is neither an IP address nor a network such as 10.0.0.0/8", item)
		}
		*n = append(*n, network)
	}
	return err
}

// BitsByKind is a proof-of-work minimum for each of some kinds.
type BitsByKind map[int]int

// Decode takes a list of KIND=BITS. The flag can be repeated.
func (b *BitsByKind) Decode(ctx *kong.DecodeContext) error {
	items, err := popList(ctx, "KIND=BITS")
	for _, item := range items {
		kindText, bitsText, _ := strings.Cut(item, "=")
		kind, badKind := strconv.ParseUint(kindText, 10, 16)
		bits, badBits := strconv.ParseUint(bitsText, 10, 8)
		if badKind != nil || badBits != nil {
			return fmt.Errorf("%q is not KIND=BITS, such as 3423=8", item)
		}
		if *b == nil {
			*b = BitsByKind{}
		}
		(*b)[int(kind)] = int(bits)
	}
	return err
}

// URL is a relay's address in its ws:// or wss:// form, or empty. It may be given as http(s) too.
type URL string

// UnmarshalText implements encoding.TextUnmarshaler.
func (u *URL) UnmarshalText(text []byte) error {
	normal, ok := relayurl.Normalize(string(text))
	if !ok && len(text) > 0 {
		return fmt.Errorf("%q is not a relay's URL, such as wss://relay.example", text)
	}
	*u = URL(normal)
	return nil
}

// Size is a number of bytes, given bare or with a unit, as in 512KiB or 2 GB.
type Size int64

const maxSize Size = 1 << 50

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	// The library drops commas, so it would read 1,5MiB as fifteen.
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes > uint64(maxSize) || strings.Contains(string(text), ",") {
		return fmt.Errorf("%q is not a size, such as 65536, 512KiB or 1.5GB", text)
	}
	*s = Size(bytes)
	return nil
}

func (s Size) String() string { return humanize.IBytes(uint64(s)) }
