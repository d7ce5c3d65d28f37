"""`plan_batches`: a batch sampler made from a data set's lengths."""
