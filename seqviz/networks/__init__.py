"""What several lessons run."""
