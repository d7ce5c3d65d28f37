"""Widgets tied to a setting. `Settings` holds the value, so it outlives the widget and the page."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import streamlit as st

from seqviz.messages import Message, msg
from seqviz.reading.limits import MAX_PASTED_BYTES
from seqviz.settings.fields import Real, Text, Whole
from seqviz.settings.table import KINDS
from seqviz.ui.components import component
from seqviz.ui.links import unusable
from seqviz.ui.prose import notice
from seqviz.ui.state import choose, current, language, tr, update

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

Label = Message | str
_UNSET: Any = object()
_serials = itertools.count()


@dataclass
class _Widget:
    key: str
    value: object  # what the browser shows
    was_used: bool = False  # since it was last drawn


def _bind(
    name: str,
    shown: object = _UNSET,
    store: Callable[[Any], object] | None = None,
    variant: str = "",
    default: str | None = "value",
) -> dict[str, Any]:
    """The arguments of a widget that shows the setting `name`.

    A widget in a closed fold is mounted late, and then starts from its default. So the current
    value is also given as the argument `default`, or else is sent again on every run.
    """
    base = f"{name}_widget{variant}"
    shown = getattr(current(), name) if shown is _UNSET else shown
    drawn: dict[str, _Widget] = st.session_state.setdefault("widgets", {})
    widget = drawn.setdefault(base, _Widget(base, shown))
    if widget.value != shown or st.session_state.get(widget.key, shown) != shown:
        if widget.was_used:  # its value was corrected, and it keeps the focus
            st.session_state[widget.key] = widget.value = shown
        else:
            # The browser sends every widget's value with each request. One that is on its way
            # would look like a change back, so a setting changed from elsewhere gets a new widget.
            widget = drawn[base] = _Widget(f"{base}_{next(_serials)}", shown)
    widget.was_used = False
    if default is None and shown is not None:
        st.session_state[widget.key] = shown

    def changed() -> None:
        value = st.session_state[widget.key]
        if widget is drawn[base] and value != widget.value:
            choose(**{name: store(value) if store else value})
            widget.value, widget.was_used = value, True

    return {"key": widget.key, "on_change": changed} | ({default: shown} if default else {})


def row() -> "DeltaGenerator":
    """Controls side by side, wrapping on a phone."""
    return st.container(horizontal=True, vertical_alignment="center")


def fold(key: str, label: Label, is_needed: bool = False) -> "DeltaGenerator | None":
    """The fold's container if it is open or needed. Otherwise its content costs nothing."""
    expander = st.expander(tr(label), key=f"{key}_fold", on_change="rerun")
    return expander if expander.open or is_needed else None


def toggle(name: str, label: Label) -> None:
    st.toggle(tr(label), **_bind(name))


def switch(name: str, label: Label, off: str, on: str) -> None:
    """A toggle between two keys."""
    shown = getattr(current(), name) == on
    st.toggle(tr(label), **_bind(name, shown, lambda is_on: on if is_on else off, "_switch"))


def number(
    name: str,
    label: Label,
    *,
    most: int | None = None,
    empty: Label | None = None,
    inline: bool = False,
) -> None:
    """`most` narrows the setting's own limit. With `empty`, the box may be cleared."""
    kind, value = KINDS[name], getattr(current(), name)
    assert isinstance(kind, Whole | Real)
    numeric: Any = int if isinstance(kind, Whole) else float
    high = kind.high if most is None else max(kind.low, min(kind.high, most))
    shown = None if value is None else numeric(min(value, high))

    def store(typed: float | None) -> object:
        if typed is None:
            return value if empty is None else None
        return kind.parse(str(typed))

    if empty is None:
        bound = _bind(name, shown, store)
    else:  # only a box whose default is None can be cleared
        bound = _bind(name, shown, store, default=None) | {"value": None}
    holder: Any = _labelled(label) if inline else st
    holder.number_input(
        tr(label),
        numeric(kind.low),
        numeric(high),
        step=numeric(1),
        format="%d" if numeric is int else "%g",
        placeholder=None if empty is None else tr(empty),
        label_visibility="collapsed" if inline else "visible",
        width=130 if inline else "stretch",
        **bound,
    )


def _labelled(label: Label) -> "DeltaGenerator":
    """A label to the left of its widget, which saves a line above the picture."""
    holder = st.container(
        horizontal=True, vertical_alignment="center", width="content", wrap=False, gap="xsmall"
    )
    holder.text(tr(label))
    return holder


def segments(
    name: str, label: Label, options: Mapping[Any, Label], shown: object = _UNSET, bare: bool = True
) -> None:
    names = {key: tr(text) for key, text in options.items()}
    # Streamlit tracks an option by its label, so another language needs another widget.
    st.segmented_control(
        tr(label),
        list(names),
        required=True,
        format_func=names.__getitem__,
        label_visibility="collapsed" if bare else "visible",
        wrap=True,
        **_bind(name, shown, variant=f"_{language()}", default="default"),
    )


def select(
    name: str,
    label: Label,
    options: Mapping[Any, Label],
    shown: object = _UNSET,
    *,
    width: int | None = None,
) -> None:
    """Option labels are literal here, so they may hold users' text. `width` hides the label."""
    keys, names = list(options), [tr(text) for text in options.values()]
    shown = getattr(current(), name) if shown is _UNSET else shown
    place = keys.index(shown) if shown in keys else 0
    st.selectbox(
        tr(label),
        range(len(keys)),
        format_func=names.__getitem__,
        label_visibility="collapsed" if width else "visible",
        width=width or "stretch",
        **_bind(name, place, keys.__getitem__, f"_{hash(tuple(names)):x}", "index"),
    )


def several(
    name: str,
    label: Label,
    names: Sequence[str],
    shown: Sequence[str],
    placeholder: Label,
    when_empty: str | None,
) -> None:
    """Any of `names`, in the order picked. The setting has them with tabs between."""

    def store(picked: list[str]) -> str | None:
        return "\t".join(picked) or when_empty

    known, variant = [each for each in shown if each in names], f"_{hash(tuple(names)):x}"
    bound = _bind(name, known, store, variant, "default")
    st.multiselect(tr(label), names, placeholder=tr(placeholder), **bound)


def text_box(name: str, label: Label, height: int, placeholder: str | None = None) -> None:
    """A paste that no page would take is refused in the browser, and the text stays."""
    assert isinstance(KINDS[name], Text)
    data = {"name": name, "label": tr(label), "height": height, "placeholder": placeholder}
    too_large = msg(
        "That paste is larger than 1 MB, so the text is as it was. Use a part, or upload it."
    )
    data |= {"mostBytes": MAX_PASTED_BYTES, "tooLarge": tr(too_large)}
    component("text_box")(key=f"{name}_box", data=data)


def span(name: str, label: Label, count: int, shown: range) -> None:
    if count > 1:
        st.slider(
            tr(label), 0, count - 1, **_bind(name, (shown[0], shown[-1]), variant=f"_{count}")
        )


def known_key(name: str, keys: Mapping[str, object]) -> str | None:
    """A setting whose keys only its page knows; a link's unknown key gets a complaint."""
    key: str | None = getattr(current(), name)
    if key is None or key in keys:
        return key
    notice(unusable(name, key, msg("one of {keys}", keys=", ".join(keys))), tone="warning")
    update(**{name: None})
    return None


def tabs(
    page: str,
    options: Mapping[str, Label],
    former: Collection[str] = (),
    default: str | None = None,
) -> tuple[str, "DeltaGenerator"]:
    """The open tab's key and its container. The others cost nothing until they are opened.

    Released links may name a `former` tab; they open the first.
    """
    names = {key: tr(text) for key, text in options.items()}
    keys = {text: key for key, text in names.items()}
    asked = None if current().tab in former else known_key("tab", options)
    opened = asked or default or next(iter(options))
    bound = _bind("tab", names[opened], keys.__getitem__, f"_{page}_{language()}", "default")
    return opened, dict(zip(names, st.tabs(list(keys), **bound), strict=True))[opened]
