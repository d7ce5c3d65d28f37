"""Small functions for a learner to write. A wrong one is drawn, and its mistake is named."""
