"""Controls of a setting. Each writes to the browser's address, and nothing comes back here.

web/controls/control.js says why they are not Streamlit's own.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING, Any, Literal

import streamlit as st

from seqviz.messages import Message, msg
from seqviz.reading.limits import MAX_PASTED_BYTES
from seqviz.settings.fields import Real, Text, Whole
from seqviz.settings.table import KINDS
from seqviz.ui import links
from seqviz.ui.components import component
from seqviz.ui.contents import url_path
from seqviz.ui.prose import notice
from seqviz.ui.state import current, language, tr, update

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

Label = Message | str
Width = int | Literal["content", "stretch"]
_UNSET: Any = object()


def _written(name: str, value: object) -> str | None:
    return links.written({name: value})[name]


def _html(label: Label) -> str:
    return escape(label) if isinstance(label, str) else label.html(language())


def _key(name: str, label: Label) -> str:
    """The same in every language, so that a control keeps the focus."""
    return f"{name}_{label if isinstance(label, str) else label.template}"


def _control(
    kind: str, name: str, label: Label, shown: object = _UNSET, *, width: Width, **own: object
) -> None:
    """`shown` is what stands for the setting, where that is a guess or past this page's limit."""
    value = _written(name, getattr(current(), name))
    data = {
        "name": name,
        "label": _html(label),
        "isLabelled": True,
        "value": value,
        "shown": value if shown is _UNSET else _written(name, shown),
    }
    component(f"controls/{kind}")(key=_key(name, label), data=data | own, width=width)


def row() -> "DeltaGenerator":
    """Controls side by side, wrapping on a phone."""
    return st.container(horizontal=True, vertical_alignment="center")


def fold(key: str, label: Label, is_needed: bool = False) -> "DeltaGenerator | None":
    """The fold's container if it is open or needed. Otherwise its content costs nothing."""
    expander = st.expander(tr(label), key=f"{key}_fold", on_change="rerun")
    return expander if expander.open or is_needed else None


def button(
    key: str,
    label: Label,
    changes: Mapping[str, object],
    *,
    page: str | None = None,
    is_primary: bool = False,
) -> None:
    """Changes settings, and with `page` goes there. `upload` is a held file's id, or None."""
    settings = {name: value for name, value in changes.items() if name != "upload"}
    written = {**changes, **links.written(settings)}
    data = {"label": tr(label), "changes": written, "isPrimary": is_primary}
    where = {} if page is None else {"path": url_path(page)}
    component("controls/button")(key=f"{key}_button", data=data | where, width="content")


def toggle(name: str, label: Label) -> None:
    switch(name, label, off=False, on=True)


def switch(name: str, label: Label, off: object, on: object) -> None:
    """A toggle between two values."""
    _control("toggle", name, label, width="content", off=_written(name, off), on=_written(name, on))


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
    if most is not None and most < kind.high:
        kind = replace(kind, high=max(int(kind.low), most))
    _control(
        "number",
        name,
        label,
        None if value is None else min(value, kind.high),
        width="content" if inline else "stretch",
        isInline=inline,
        low=kind.low,
        high=kind.high,
        isWhole=isinstance(kind, Whole),
        wanted=tr(msg("This must be {wanted}.", wanted=kind.wanted)),
        empty=None if empty is None else (tr(empty), _written(name, None)),
    )


def segments(
    name: str,
    label: Label,
    options: Mapping[Any, Label],
    shown: object = _UNSET,
    bare: bool = True,
    *,
    restarts: bool = False,
) -> None:
    """With `restarts`, the picture's step and switches do not carry over to another option."""
    _control(
        "segments",
        name,
        label,
        shown,
        width="content",
        isLabelled=not bare,
        options=[(_written(name, key), _html(text)) for key, text in options.items()],
        **({"step": ""} if restarts else {}),
    )


def select(
    name: str,
    label: Label,
    options: Mapping[Any, Label],
    shown: object = _UNSET,
    *,
    width: int | None = None,
) -> None:
    """`width` hides the label."""
    named = [(_written(name, key), tr(text)) for key, text in options.items()]
    _control(
        "menu", name, label, shown, width=width or "stretch", isLabelled=not width, options=named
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
    _control(
        "several",
        name,
        label,
        "\t".join(shown),
        width="stretch",
        names=list(names),
        empty=(tr(placeholder), when_empty),
        add=tr(msg("Add…")),
        remove=tr(msg("Remove")),
    )


def text_box(name: str, label: Label, height: int, placeholder: str | None = None) -> None:
    """A paste that no page would take is refused in the browser, and the text stays."""
    assert isinstance(KINDS[name], Text)
    data = {"name": name, "label": tr(label), "height": height, "placeholder": placeholder}
    too_large = msg(
        "That paste is larger than 1 MB, so the text is as it was. Use a part, or upload it."
    )
    data |= {"mostBytes": MAX_PASTED_BYTES, "tooLarge": tr(too_large)}
    component("controls/text_box")(key=f"{name}_box", data=data)


def span(name: str, label: Label, count: int, shown: range) -> None:
    if count > 1:
        _control("span", name, label, (shown[0], shown[-1]), width="stretch", most=count - 1)


def known_key(name: str, keys: Mapping[str, object]) -> str | None:
    """A setting whose keys only its page knows; a link's unknown key gets a complaint."""
    key: str | None = getattr(current(), name)
    if key is None or key in keys:
        return key
    wanted = msg("one of {keys}", keys=", ".join(keys))
    notice(links.unusable(name, key, wanted), tone="warning")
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
    asked = None if current().tab in former else known_key("tab", options)
    opened = asked or default or next(iter(options))
    _control(
        "segments",
        "tab",
        msg("Topic"),
        opened,
        width="stretch",
        isLabelled=False,
        areTabs=True,
        path=url_path(page),
        options=[(key, _html(text)) for key, text in options.items()],
    )
    return opened, st.container(key=f"tab_{opened}")
