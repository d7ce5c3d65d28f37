"""Tools for working on seqviz. They are not part of the package."""
