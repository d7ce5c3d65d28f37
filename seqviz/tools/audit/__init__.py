"""`audit`: run a batch and each sample alone, and walk back from where their outputs differ."""
