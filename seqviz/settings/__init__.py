"""The table behind widgets and links, and the examples."""
