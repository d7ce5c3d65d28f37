"""`make bench`: each target beside its baseline, in one run, on loopback."""
