package scenario

// footprint reports on the loading of the archive. The disk figure is that of a running relay,
// so it includes write-ahead logs and whatever awaits compaction.
func footprint(t *trial) error {
	archive, err := t.loadArchive()
	if err != nil {
		return err
	}
	if t.Relay.DataDir != "" {
		t.report("disk per event", Bytes, float64(archive.after.DiskBytes-archive.before.DiskBytes)/float64(archive.kept))
	}
	if t.Relay.PID != 0 {
		t.report("memory after loading", Megabytes, float64(archive.after.MemoryBytes)/1e6)
	}
	t.spent = archive.spent
	t.reportCost("event", len(archive.okDelays))
	t.reportLatency("OK", archive.okDelays)
	return nil
}
