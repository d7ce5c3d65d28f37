"""The learner's batch, padded and packed by torch's own calls."""
