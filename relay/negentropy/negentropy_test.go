package negentropy_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	reference "github.com/nbd-wtf/go-nostr/nip77/negentropy"
	"github.com/nbd-wtf/go-nostr/nip77/negentropy/storage/vector"

	"github.com/nbd-wtf/go-nostr"

	"gamerelay/relay/negentropy"
	"gamerelay/relay/wire"
)

// items returns count items spread over so many seconds. The seed decides their ids.
func items(seed, count, seconds int) []negentropy.Item {
	made := make([]negentropy.Item, count)
	for i := range made {
		id := sha256.Sum256(fmt.Append(nil, seed, i))
		made[i] = negentropy.Item{Time: uint64(1_800_000_000 + (int(id[5])<<8+int(id[6]))%seconds), ID: id}
	}
	return made
}

func idSet(items []negentropy.Item) map[wire.ID]bool {
	ids := map[wire.ID]bool{}
	for _, item := range items {
		ids[item.ID] = true
	}
	return ids
}

func TestFindsExactlyTheDifference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	size := func() int { return []int{0, 1, 31, 32, 700, 3000}[random.IntN(6)] }
	for trial := range 60 {
		seconds, frame := []int{1, 10, 60000}[trial%3], []int{negentropy.MinFrameBytes, 60000}[trial%2]
		shared, ours, theirs := items(0, size(), seconds), items(1, size(), seconds), items(2, size(), seconds)
		wantHave, wantNeed := idSet(ours), idSet(theirs)
		set, other := negentropy.NewSet(append(ours, shared...)), negentropy.NewSet(append(theirs, shared...))
		answer := func(message []byte) ([]byte, error) {
			reply, err := other.Answer(message, frame)
			if len(reply) > frame || len(message) > frame {
				t.Fatalf("trial %d: messages of %d and %d bytes exceed %d", trial, len(message), len(reply), frame)
			}
			return reply, err
		}
		if trial%5 == 0 {
			answer = goNostrRelay(other)
		}
		have, need := reconcile(t, set, frame, answer)
		if !maps.Equal(have, wantHave) || !maps.Equal(need, wantNeed) {
			t.Fatalf("trial %d: have %d, need %d; want %d, %d", trial, len(have), len(need), len(wantHave), len(wantNeed))
		}
	}
}

func goNostrRelay(set *negentropy.Set) func([]byte) ([]byte, error) {
	storage := vector.New()
	for _, item := range set.Items() {
		storage.Insert(nostr.Timestamp(item.Time), item.ID.String())
	}
	storage.Seal()
	relay := reference.New(storage, 1<<20)
	return func(message []byte) ([]byte, error) {
		reply, err := relay.Reconcile(hex.EncodeToString(message))
		if err != nil {
			return nil, err
		}
		return hex.DecodeString(reply)
	}
}

func reconcile(t *testing.T, set *negentropy.Set, frame int, answer func([]byte) ([]byte, error)) (have, need map[wire.ID]bool) {
	have, need = map[wire.ID]bool{}, map[wire.ID]bool{}
	for message := set.Open(); message != nil; {
		reply, err := answer(message)
		if err != nil {
			t.Fatal(err)
		}
		var found negentropy.Difference
		if message, found, err = set.Reconcile(reply, frame); err != nil {
			t.Fatal(err)
		}
		for _, id := range found.Have {
			have[id] = true
		}
		for _, id := range found.Need {
			need[id] = true
		}
	}
	return have, need
}

func TestFingerprintCarriesThroughEveryWord(t *testing.T) {
	set := negentropy.NewSet([]negentropy.Item{{Time: 1, ID: wire.ID(bytes.Repeat([]byte{0xff}, 32))}, {Time: 2, ID: wire.ID{2}}})
	hash := sha256.Sum256(append([]byte{0: 1, 31: 0}, 2)) // the sum wraps to 1, and the count is 2
	reply, err := set.Answer(append([]byte{0x61, 0, 0, 1}, hash[:16]...), 0)
	if err != nil || !bytes.Equal(reply, []byte{0x61}) {
		t.Fatalf("got %x, %v; want agreement", reply, err)
	}
}

func malformed() map[string]string {
	return map[string]string{
		"":                           "version",
		"00":                         "version",
		"6100":                       "ends",
		"61000001abcd":               "ends",
		"6100000281808000":           "ends",
		"61000002ffffffffffffffff7f": "ends",
		"6100ffffffffffffffffff7f":   "64 bits",
		"610021":                     "32 bytes",
		"61000003":                   "mode 3",
		"610201ff0001010000":         "ascend",
	}
}

func TestRefusesMalformedMessages(t *testing.T) {
	set := negentropy.NewSet(items(0, 100, 10))
	for text, want := range malformed() {
		message, _ := hex.DecodeString(text)
		if _, err := set.Answer(message, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if reply, err := set.Answer([]byte{0x62, 0xff}, 0); err != nil || !bytes.Equal(reply, []byte{0x61}) {
		t.Errorf("another version got %x, %v", reply, err)
	}
}

func FuzzMessage(f *testing.F) {
	set := negentropy.NewSet(items(0, 600, 20))
	for text := range malformed() {
		message, _ := hex.DecodeString(text)
		f.Add(message)
	}
	for _, count := range []int{0, 3, 500} {
		f.Add(negentropy.NewSet(items(0, count, 20)).Open())
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		reply, err := set.Answer(message, 0)
		if (err == nil) != (negentropy.Check(message) == nil) {
			t.Fatalf("Answer gave %v, and Check disagrees", err)
		}
		next, _, _ := set.Reconcile(message, 0)
		for _, sent := range [][]byte{reply, next} {
			if sent != nil && (len(sent) > negentropy.MinFrameBytes || negentropy.Check(sent) != nil) {
				t.Fatalf("sent the bad message %x", sent)
			}
		}
	})
}

func BenchmarkAnswerFromAMillion(b *testing.B) {
	set, message := negentropy.NewSet(items(0, 1_000_000, 60000)), negentropy.NewSet(items(1, 1000, 60000)).Open()
	for b.Loop() {
		if _, err := set.Answer(message, 128<<10); err != nil {
			b.Fatal(err)
		}
	}
}
