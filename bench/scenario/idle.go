package scenario

// idle reports the growth of the relay's own memory. The kernel's socket buffers are not in it.
func idle(t *trial) error {
	anyGame := func() string { return stateFilter(t.traffic.ID()) }
	// What a relay allocates once, for its first subscribers, is not a cost of each connection.
	if _, err := t.gather(t.crowd(500), idleBufferBytes, anyGame); err != nil {
		return err
	}
	before, err := t.Relay.Footprint()
	if err != nil {
		return err
	}
	var links []*link
	err = t.timed(func() (err error) {
		links, err = t.gather(t.crowd(5000), idleBufferBytes, anyGame)
		return err
	})
	if err != nil {
		return err
	}
	after, err := t.Relay.Footprint()
	if err != nil {
		return err
	}
	if t.Relay.PID != 0 {
		t.report("memory per connection", Bytes, float64(after.MemoryBytes-before.MemoryBytes)/float64(len(links)))
	}
	t.reportCost("connection", len(links))
	return t.settle(links...)
}
