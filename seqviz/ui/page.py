"""What a page is handed on each run: the settings, the batch, and the ways to show a lesson."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import streamlit as st

from seqviz.batch import Batch, InputError
from seqviz.draw.export import to_html
from seqviz.draw.scene import Scene
from seqviz.draw.window import Window
from seqviz.exercises import ending
from seqviz.exercises.homework import NOTEBOOK, notebook_text
from seqviz.hosting.queue import turn
from seqviz.lessons.lesson import Lesson, Result
from seqviz.listings.source import source_of
from seqviz.messages import Message, code_in, msg
from seqviz.reading.result import Reading
from seqviz.settings.table import FRESH_INPUT, Settings, reading_settings
from seqviz.ui import lecture, links, touch, widgets
from seqviz.ui.components import component
from seqviz.ui.contents import PAGES, following, url_path
from seqviz.ui.outputs import download, mount
from seqviz.ui.prose import aside, heading, say, source
from seqviz.ui.source import pick, upload_name
from seqviz.ui.state import current, is_narrow, language, session, tr

HEAVY_VALUES = 300
LIGHT_VALUES, LIGHT_STEPS = 2_048, 128
MOST_SHARED = 48  # cells
LONGEST_LISTING = 16_000
_CODE = msg("The PyTorch code")


@st.cache_resource(max_entries=6, show_spinner=False)
def _shared(key: str, _build: Callable[[], Lesson[Result]]) -> Lesson[Result]:
    return _build()


@dataclass
class PageContext:
    path: str
    input: Reading | InputError
    held: ExitStack  # released when the run ends
    _batch: Batch | None = None
    _figures: int = 0
    _uses_input: bool = False

    @property
    def settings(self) -> Settings:
        return current()

    @property
    def reading(self) -> Reading:
        self._uses_input = True
        if isinstance(self.input, InputError):
            raise self.input
        return self.input

    @property
    def batch(self) -> Batch:
        """Raises what is wrong with the input, so a page draws its controls before asking."""
        # No `cached_property`: on Python 3.11 all visitors would share its lock while one queues.
        self._batch = self._batch or self._picked_batch()
        return self._batch

    def _picked_batch(self) -> Batch:
        reading = self.reading
        picked = pick(reading)
        longest = min(picked.max_steps, int(reading.length_array[picked.rows].max()))
        values = len(picked.rows) * longest * (reading.features or 1)
        if values > HEAVY_VALUES:
            self.take_turn(is_light=values <= LIGHT_VALUES and longest <= LIGHT_STEPS)
        remarks = picked.remarks
        if reading.sequences is None:
            remarks.append(msg("Only lengths are known, so the tokens drawn are stand-ins."))
        if remarks:
            aside(*remarks)
        batch = reading.batch(picked.rows, picked.max_steps)
        if batch.given and (batch.given.is_left or batch.given.others) and self.path != "pad":
            said = msg(
                "This lesson takes only your real tokens, and pads them its own way. See the "
                "batch as you gave it"
            )
            self.link_to("pad", said)
        return batch

    def take_turn(self, *, is_light: bool = False) -> None:
        self.held.enter_context(turn(is_light=is_light))

    def lesson(self, build: Callable[[Batch, Settings], Lesson[Result]]) -> Lesson[Result]:
        """A small one is shared, since a class opens one link. So nothing may change it."""
        batch, settings = self.batch, self.settings
        built = partial(build, batch, settings)
        is_small = batch.size * batch.longest <= MOST_SHARED and len(settings.seqs) < 2_000
        if upload_name() or not is_small:
            return built()
        return _shared(repr((self.path, batch, settings)), built)

    def _window_sliders(self, window: Window) -> None:
        left, right = st.columns(2, gap="large")
        with left:
            widgets.span("rows", msg("Rows to draw"), len(window.lengths), window.rows)
        with right:
            widgets.span("steps", msg("Steps to draw"), window.total_steps, window.steps)
        if window.is_cut:
            aside(
                msg(
                    "This picture holds {n:,} tokens and {steps} steps at most, so the range was "
                    "shortened. With fewer rows, more steps fit.",
                    n=window.budget,
                    steps=window.most_steps,
                )
            )

    def query(self, page: str) -> dict[str, str]:
        """This visitor's settings as a link to `page`, less any text that is too long for one."""
        query = self._full_query(page)
        if upload_name():  # these describe the upload; `seqs` is what was typed before it
            query = {name: v for name, v in query.items() if name not in FRESH_INPUT}
        for name in sorted(query, key=lambda name: -len(query[name])):
            if links.fits(query):
                break
            del query[name]
        return query

    def _full_query(self, page: str) -> dict[str, str]:
        settings = replace(self.settings, lang=language())
        if isinstance(self.input, Reading):
            resolved: dict[str, Any] = reading_settings(self.input.resolved)
            resolved["unit"] = settings.unit or resolved["unit"]  # an offline tokenizer too
            settings = replace(settings, **resolved)
        return links.to_query(settings if page == self.path else replace(settings, tab=None), page)

    def _why_no_link(self, query: Mapping[str, str]) -> Message | None:
        if upload_name() and self._uses_input:
            return msg("An upload never goes into a link. Share the lesson as an HTML file.")
        dropped = self._full_query(self.path).keys() - query.keys()
        dropped -= set(FRESH_INPUT) | (set() if self._uses_input else {"seqs"})
        if dropped:
            return msg("This input is too long for a link. Share the lesson as an HTML file.")
        return None

    def link_to(self, page: str, label: Message | None = None, **changes: str) -> None:
        """Not `st.page_link`: a click must go through the address, which has the newest text."""
        query, text = links.encode(self.query(page) | changes), tr(label or PAGES[page])
        data = {"path": url_path(page), "query": query, "label": text, "changes": changes}
        component("link")(key=f"link_to_{page}_{text}", data=data, width="content")

    def play(
        self, lesson: Lesson[object], exported: Callable[[], Lesson[object]] | None = None
    ) -> None:
        """The page's main picture, which takes the keys and offers links and exports.

        `exported` gives the lesson for an HTML file, where that cannot do all that the page does.
        """
        if lesson.window and lesson.window.is_needed:
            self._window_sliders(lesson.window)
        payload = lesson.payload(language(), is_narrow())
        query = self.query(self.path)
        reason = self._why_no_link(query)
        given = self._batch.given if self._batch else None
        mount(
            payload,
            f"player_{self.path}",
            path=url_path(self.path),
            link=links.encode(query),
            noLink=tr(reason) if reason else None,
            pastedBatch=crc32(repr(given).encode()) if given else None,
            touch=touch.offer(self.input),
            neighbours=lecture.neighbours(self.path, self.settings),
            file=self._html_file(exported or (lambda: lesson)),
        )

    def _html_file(self, exported: Callable[[], Lesson[object]]) -> dict[str, object] | None:
        asked = session().told.get("export")
        if not asked or asked["path"] != url_path(self.path):
            return None
        lesson = exported()
        payload, start = lesson.scene.as_json(language()), (asked["step"], asked["hide"])
        html = to_html(payload, language(), lesson.script, start)
        return {"id": asked["id"], "name": f"seqviz_{self.path}.html", "html": html}

    def figure(self, scene: Scene) -> None:
        self._figures += 1
        payload = scene.as_json(language(), is_narrow())
        mount(payload, f"figure_{self.path}_{self._figures}", isFigure=True)

    def finish(
        self,
        lesson: Lesson[object],
        choices: Callable[[], None] | None = None,
        title: Message = _CODE,
    ) -> None:
        """The code for what the page shows, the downloads, its exercises and the way on."""
        script = lesson.script
        with st.container(key="listings"):
            if lesson.by_hand:
                heading(msg("How it works"))
                aside(msg("Written out by hand, and tested against torch."))
                source(source_of(*lesson.by_hand))
            heading(title)
            if choices:
                choices()
            if len(script) > LONGEST_LISTING:
                aside(
                    msg("With this much data in it, the script is too long to list. Download it.")
                )
            else:
                source(script, key=f"script_{self.path}")
        with widgets.row():
            name, text = f"seqviz_{self.path}.py", code_in(script, language())
            download("python", msg("The code as .py"), name, str, text)
            for file in lesson.files:
                label = msg("The weights: {name}", name=file.name)
                download(file.stem, label, file.name, Path.read_bytes, file)
        self.exercises()

    def exercises(self) -> None:
        heading(ending.HEADING)
        for paragraph in ending.ending_of(self.path, language()):
            say(paragraph)
        with widgets.row():
            download("notebook", ending.DOWNLOAD, NOTEBOOK, notebook_text, language())
            self.way_on()

    def way_on(self) -> None:
        if page := following(self.path):
            label = msg("Next lesson: {name}", name=PAGES[page])
            self.link_to(page, label)
