"""The plans of docs/lesson-plan.md, which a clicker follows from page to page."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from seqviz.settings.table import DEFAULTS, Settings
from seqviz.ui import links
from seqviz.ui.contents import HOME, url_path


@dataclass(frozen=True)
class Stop:
    """Played from its first step to its last. Two stops on one page must differ in `settings`."""

    page: str
    settings: Mapping[str, object] = field(default_factory=dict)


PLANS = {
    "packing": [
        Stop(HOME),
        Stop("pack"),
        Stop("why_pack"),
        Stop("unpack"),
        Stop("practice", {"quiz": 7, "topic": "batch_sizes"}),
        Stop("practice", {"quiz": 7, "topic": "last_state"}),
    ],
    "transformers": [
        Stop("masks", {"case": "attention"}),
        Stop("generate"),
        Stop("concatenate"),
        Stop("practice", {"quiz": 7, "topic": "choose_mask"}),
        Stop("practice", {"quiz": 7, "topic": "left_positions"}),
        Stop("practice", {"quiz": 7, "topic": "row_labels"}),
    ],
}


def neighbours(page: str, settings: Settings) -> dict[str, object]:
    """Where a clicker leads from this page's two ends, for web/lecture.js."""

    def likeness(stop: Stop) -> int:
        wanted = stop.settings.items()
        return sum(1 if getattr(settings, name) == value else -1 for name, value in wanted)

    here = [(plan, n) for plan in PLANS.values() for n, s in enumerate(plan) if s.page == page]
    if not here:
        return {}
    plan, n = max(here, key=lambda place: likeness(place[0][place[1]]))
    # What one stop sets does not carry over to the next.
    undone = {name: getattr(DEFAULTS, name) for name in plan[n].settings}
    return {
        side: {"path": url_path(stop.page), "changes": links.written(undone | dict(stop.settings))}
        for side, stops in (("previous", plan[:n][-1:]), ("next", plan[n + 1 : n + 2]))
        for stop in stops
    }
