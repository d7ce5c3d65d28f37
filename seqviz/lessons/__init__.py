"""One folder a page. Its `build` runs torch, and gives the picture and the script."""
