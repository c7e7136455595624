package scenario

// idle reports the growth of the relay's own memory. The kernel's socket buffers are not in it.
func idle(t *trial) error {
	before, err := t.Relay.Footprint()
	if err != nil {
		return err
	}
	var links []*link
	err = t.timed(func() (err error) {
		links, err = t.gather(t.crowd(5000), idleBufferBytes, func() string { return stateFilter(t.traffic.ID()) })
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
