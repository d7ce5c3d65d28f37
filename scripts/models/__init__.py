"""Training the stored networks."""
