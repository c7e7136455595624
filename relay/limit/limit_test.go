package limit_test

import (
	"net/http"
	"net/netip"
	"testing"
	"time"

	"gamerelay/relay/limit"
)

func TestSlowsFirstRefusesSecondAndForgives(t *testing.T) {
	table, rates, now := limit.NewTable(), &limit.Rates{limit.Events: 100, limit.GameEvents: 100}, time.Unix(1000, 0)
	flooder, neighbour, stranger := netip.MustParseAddr("2001:db8::1"), netip.MustParseAddr("2001:db8::2"), netip.MustParseAddr("2001:db8:0:1::1")
	firstWait, firstRefusal := 0, 0
	for sent := 1; sent <= 2000 && firstRefusal == 0; sent++ {
		charge := table.Spend(flooder, limit.Events, 1, rates, now)
		if now = now.Add(charge.Wait); charge.Wait > 0 && firstWait == 0 {
			firstWait = sent
		}
		if charge.Refuse {
			firstRefusal = sent
		}
	}
	if firstWait != 501 || firstRefusal != 1002 {
		t.Errorf("slowed at %d and refused at %d", firstWait, firstRefusal)
	}
	if !table.Spend(neighbour, limit.Events, 1, rates, now).Refuse {
		t.Error("another address of the /64 has a budget of its own")
	}
	if table.Spend(stranger, limit.Events, 1, rates, now) != (limit.Charge{}) || table.Spend(flooder, limit.GameEvents, 1, rates, now) != (limit.Charge{}) {
		t.Error("the flood took from another budget")
	}
	if charge := table.Spend(flooder, limit.Events, 1, rates, now.Add(time.Second)); charge != (limit.Charge{}) {
		t.Errorf("after a second's pause: %+v", charge)
	}
}

func TestAModestClientDoesNotWaitOutItsNeighboursDebt(t *testing.T) {
	table, rates, now, shared := limit.NewTable(), &limit.Rates{limit.Waste: 1000}, time.Unix(1000, 0), netip.MustParseAddr("192.0.2.1")
	table.Connect(shared, 0, 0)
	if wait := table.Spend(shared, limit.Waste, 11_000, rates, now).Wait; wait != 6*time.Second {
		t.Errorf("the flooder waits %v", wait)
	}
	table.Pause(shared, 1)
	if wait := table.Spend(shared, limit.Waste, 1, rates, now).Wait; wait != 4*time.Millisecond {
		t.Errorf("its neighbour waits %v", wait)
	}
}

func TestOnlyTrustedProxiesAreBelieved(t *testing.T) {
	trusted := []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:5", "192.0.2.2", "192.0.2.1"},
		{"127.0.0.1:5", "", "127.0.0.1"},
		{"127.0.0.1:5", "192.0.2.9, 192.0.2.2", "192.0.2.2"},
		{"[::ffff:127.0.0.1]:5", "192.0.2.9, [2001:db8::1]:80, 127.0.0.2", "2001:db8::1"},
		{"127.0.0.1:5", "192.0.2.9, unknown", "127.0.0.1"},
	} {
		request := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}
		if got := limit.ClientAddress(request, trusted).String(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
