package limit

import "net/netip"

// holding is what an address has open.
type holding struct{ connections, paused, filterBytes int }

// Connect counts a connection unless the address, or all together, have their
// maximum. Zero means no maximum. Disconnect must follow if it returns true.
func (t *Table) Connect(address netip.Addr, maxPerAddress, maxTotal int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.holdings[network(address)]
	if h == nil {
		h = new(holding)
	}
	if maxPerAddress > 0 && h.connections >= maxPerAddress || maxTotal > 0 && t.connected >= maxTotal {
		return false
	}
	t.holdings[network(address)] = h
	h.connections++
	t.connected++
	return true
}

// Disconnect undoes Connect.
func (t *Table) Disconnect(address netip.Addr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.connected--
	h := t.holdings[network(address)]
	if h.connections--; h.connections == 0 {
		delete(t.holdings, network(address))
	}
}

// Pause counts a connected client as waiting out a Charge, or with -1 as done.
func (t *Table) Pause(address netip.Addr, change int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.holdings[network(address)].paused += change
}

// HoldFilters counts the bytes of a connected client's live filters, or with a
// negative number lets them go. It refuses to take the address past most, unless that is zero.
func (t *Table) HoldFilters(address netip.Addr, bytes, most int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.holdings[network(address)]
	if most > 0 && h.filterBytes+bytes > most {
		return false
	}
	h.filterBytes += bytes
	return true
}
