"""What every lesson's `build` returns, to the page, the notebook and the tests alike."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from seqviz.draw.scene import Scene
from seqviz.draw.window import Window
from seqviz.listings.source import Function

Result = TypeVar("Result", covariant=True)


@dataclass(frozen=True)
class Lesson(Generic[Result]):
    result: Result  # what torch gave
    scene: Scene
    script: str  # runs as it stands, and gives the same numbers
    window: Window | None = None  # the part of the batch that is drawn
    by_hand: tuple[Function, ...] = ()  # from `core`, shown under "How it works"
    files: tuple[Path, ...] = ()  # that the script loads from its own folder

    def payload(self, language: str, is_narrow: bool) -> str:
        if (language, is_narrow) not in self._payloads:
            self._payloads[language, is_narrow] = self.scene.as_json(language, is_narrow)
        return self._payloads[language, is_narrow]

    @cached_property
    def _payloads(self) -> dict[tuple[str, bool], str]:
        return {}
