"""Python source and what a terminal prints: parsed, never run."""
