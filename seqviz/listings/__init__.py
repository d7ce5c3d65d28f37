"""The code that lessons show and give away."""
