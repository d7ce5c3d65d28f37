"""The screen that a picture is drawn for."""

import math
from dataclasses import dataclass

from seqviz.messages import Message

# A picture's unit is a CSS pixel at the smallest scale that the player uses, and no text is under
# 12 units. A laptop's page is this wide, and so is a 1280 × 720 projector at a scale of 4/3.
WIDE, NARROW = 908, 346
PROJECTOR_HEIGHT = 340


@dataclass(frozen=True)
class Screen:
    """A desk and a projector share the wide drawing. A phone has the narrow one."""

    is_narrow: bool = False
    language: str = "en"

    @property
    def width(self) -> int:
        return NARROW if self.is_narrow else WIDE

    @property
    def height(self) -> float:
        """A phone scrolls as pages do."""
        return math.inf if self.is_narrow else PROJECTOR_HEIGHT

    def say(self, text: str | Message) -> str:
        return text if isinstance(text, str) else text.text(self.language)
