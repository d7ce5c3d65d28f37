"""One module per picture: each turns the result of a lesson into a `Scene`."""
