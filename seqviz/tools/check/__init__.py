"""`check`: what is wrong with a call of `pack_padded_sequence`."""
