"""Audits the text and audio architectures of `transformers`, and writes docs/transformers.md."""
