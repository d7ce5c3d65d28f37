"""What the name of a column, key or variable says about its contents."""

import re
from collections.abc import Sequence

from seqviz.messages import Message, msg
from seqviz.reading.limits import excerpt

_ROLES = {
    "mask": "mask masks",
    "duration": "duration durations dur seconds secs 时长",
    "lengths": "len lens length lengths seqlen seqlens nframes count 长度",
    "other": "id idx index no key uid guid label labels target targets y class category tag tags "
    "sentiment score rating split speaker path filepath file filename url audio wav date time "
    "timestamp type indices sizes shape offset series unnamed 标签 编号 序号 类别",
    "sequence": "text texts sentence sentences review tweet content comment body message "
    "transcript transcription utterance question tokens words sequence sequences seq seqs ids "
    "input inputs x padded src source features 文本 句子 内容 评论",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\da-zA-Z_]+")


def role(name: str) -> str | None:
    """One of "mask", "duration", "lengths", "other" and "sequence", if the name suggests it."""
    words = [word.lower() for word in _WORD.findall(name[:100])]
    if len(words) == 2 and words[0] in ("n", "num", "number"):
        return "lengths"
    roles = [_ROLE_OF[word] for word in words if word in _ROLE_OF]
    if "type" in words or "position" in words:  # token_type_ids, position_ids
        return "other"
    # The last word is the noun: `text_id` is an id, `target_text` is text.
    return next((r for r in ("mask", "duration") if r in roles), roles[-1] if roles else None)


def find_column(names: Sequence[str], wanted: str | int | None) -> int | None:
    """The index that the `column` option asks for, if there is such a column."""
    if isinstance(wanted, str):
        if wanted in names:
            return names.index(wanted)
        folded = [name.casefold() for name in names]
        if wanted.strip().casefold() in folded:
            return folded.index(wanted.strip().casefold())
        wanted = int(wanted) if wanted.isdecimal() and len(wanted) < 10 else None
    return wanted if wanted is not None and wanted < len(names) else None


def choose(
    names: Sequence[str], wanted: str | int | None, likeliest: int, has_rival: bool = False
) -> tuple[int, list[Message]]:
    """The one asked for, or else the likeliest, with a remark where another could be meant."""
    if (index := find_column(names, wanted)) is not None:
        return index, []
    if wanted is not None:
        shown = excerpt(wanted) if isinstance(wanted, str) else min(wanted, 10**9)
        remark = msg("There is no column `{name}`, so one was chosen for you.", name=shown)
        return likeliest, [remark]
    remark = msg(
        "There are several to choose from; `{name}` is read.", name=excerpt(names[likeliest])
    )
    return likeliest, [remark] if has_rival else []


def distinct(names: Sequence[str]) -> list[str]:
    """Names that can each be chosen: a blank or repeated one gets its position."""
    seen: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name or f"#{position}"
        while name in seen:
            name = f"{name} #{position}"
        seen[name] = None
    return list(seen)
