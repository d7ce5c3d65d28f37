"""`trace`: every gate and state of a recurrent module."""
