"""Scenes, their layout, their player and their exports. Nothing here knows of torch."""
