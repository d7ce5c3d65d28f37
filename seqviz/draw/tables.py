"""Tables for download."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_text(token: str) -> str:
    """A spreadsheet would run a cell such as =1+1; a leading apostrophe keeps it text."""
    return f"'{token}" if token.lstrip(" ").startswith(_FORMULA_STARTS) else token


def csv_bytes(frame: "pd.DataFrame") -> bytes:
    # The byte-order mark tells Excel that this is UTF-8.
    return frame.to_csv(index=False).encode("utf-8-sig")
