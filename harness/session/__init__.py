"""Playing a script on a host: the runner, disruptions, compaction and takeover."""
