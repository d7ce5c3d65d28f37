"""The unrolled network: one lane a sequence, one cell a step. `picture.add_network` draws it."""
