"""Groups of controls that several pages share, so that they look the same everywhere."""

from typing import TYPE_CHECKING

import streamlit as st

from seqviz.messages import msg
from seqviz.networks.recurrent import CELL_NAMES, DIGITS, SENTIMENT, Architecture
from seqviz.ui import widgets
from seqviz.ui.state import current, tr

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator


def more() -> "DeltaGenerator":
    """The fold for rarer controls."""
    return st.popover(tr(msg("More settings")), icon=":material/tune:", type="tertiary")


def results() -> "DeltaGenerator":
    """Whatever follows the picture and would give its answers away."""
    return st.container(key="results")


def cell() -> None:
    widgets.segments("cell", msg("Cell"), CELL_NAMES)


def is_real() -> bool:
    """The digit network and the reviewer have fixed weights, so most controls do not apply."""
    return current().cell not in (DIGITS, SENTIMENT)


def stands_in(running: Architecture) -> bool:
    """Whether an untrained network runs in place of one of those, and so needs its controls."""
    return not is_real() and running.cell not in (DIGITS, SENTIMENT)


def bidirectional() -> None:
    widgets.toggle("bidirectional", msg("Both directions"))


def zero_pad() -> None:
    widgets.toggle("zero_pad", msg("Zero pad embedding"))


def layers(inline: bool = False) -> None:
    widgets.number("layers", msg("Layers"), inline=inline)


def h0() -> None:
    widgets.toggle("h0", msg("Start from a random h0"))


def sizes() -> None:
    widgets.number("embedding", msg("Embedding size"))
    widgets.number("hidden", msg("Hidden size"))
    seed()


def seed() -> None:
    widgets.number("seed", msg("Seed"))


def picture() -> "DeltaGenerator":
    """A place for the picture above controls that must be drawn even when it cannot be."""
    return st.container(gap="xsmall")
