"""What the name of a column, key or variable says about its contents."""

import re
from collections.abc import Sequence
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.reading.limits import excerpt

_ROLES = {
    "mask": "mask masks",
    "duration": "duration durations dur seconds secs 时长",
    "offsets": "cu offsets",
    "lengths": "len lens length lengths seqlen seqlens nframes ntokens 长度",
    "id": "id idx index no key uid guid series unnamed user session 编号 序号",
    "time": "date time timestamp datetime year quarter month week day hour step timestep cycle t "
    "timepoint 日期 时间",
    "other": "label labels target targets y class category tag tags sentiment score rating split "
    "speaker role from path filepath file filename url audio wav image indices sizes shape offset "
    "标签 类别",
    "words": "name names surname word token title headline caption english prompt query answer "
    "姓名 标题",
    "sequence": "text texts sentence sentences review tweet content comment body message chosen "
    "transcript transcription utterance question tokens words sequence sequences seq seqs ids "
    "input inputs x padded src source features 文本 句子 内容 评论",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\da-zA-Z_]+")
ASIDE = ("id", "time", "other", "mask", "offsets")  # these describe a sequence, and are not one
STEPS = r"(?:token|word|frame|sample|(?:time)?step|char|character|residue|base)s?"


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[:100])]


def says(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words(name))


def role(name: str) -> str | None:
    """A key of `_ROLES`, if the name suggests one."""
    if says(name, "n|num|number|count"):  # `n_tokens`, but not `num_comments`
        return "lengths" if says(name, STEPS) else None
    if name.endswith(" #"):  # such as "Sentence #"
        return "id"
    if says(name, "type|position|loss|special|label"):  # token_type_ids, loss_mask, label_id
        return "other"
    roles = [_ROLE_OF[word] for word in words(name) if word in _ROLE_OF]
    roles.sort(key=lambda role: (role in ("mask", "duration", "offsets"), role != "words"))
    return roles[-1] if roles else None  # the last is the noun: `text_id` is an id


def find(names: Sequence[str], wanted: Any) -> list[int]:
    """The indices that an option asks for, by name or by number; none unless all are there."""
    places: dict[Any, int] = {key: n for n in range(len(names)) for key in (n, str(n))}
    places |= {name.casefold(): n for n, name in enumerate(names)}
    places |= {name: n for n, name in enumerate(names)}
    asked = wanted if isinstance(wanted, tuple) else [wanted]
    keys = [k.strip().casefold() if isinstance(k, str) and k not in places else k for k in asked]
    return [places[key] for key in keys] if places.keys() >= set(keys) else []


def choose(names: Sequence[str], wanted: Any, option: str = "column") -> list[int]:
    """As `find`, but what is not there is refused."""
    if wanted in (None, ""):
        return []
    for key in wanted if isinstance(wanted, tuple) else [wanted]:
        if not find(names, key):
            raise not_among(option, key, names)
    return find(names, wanted)


def not_among(option: str, key: str | int, names: Sequence[str]) -> InputError:
    shown = min(key, 10**9) if isinstance(key, int) else excerpt(key)
    there = excerpt(", ".join(map(excerpt, names)), 500)
    rule = msg("`{name}` must be among `{names}`.", name=option, names=there)
    if option == "sheet":
        return InputError(msg("There is no sheet `{key}`. {rule}", key=shown, rule=rule))
    return InputError(msg("There is no column `{key}`. {rule}", key=shown, rule=rule))


def only_first(names: Sequence[str], asked: list[int]) -> list[Message]:
    """A remark for input whose columns cannot be joined."""
    if len(asked) < 2:
        return []
    return [msg("These cannot be joined, so only `{name}` is read.", name=excerpt(names[asked[0]]))]


def taken_from(names: Sequence[str]) -> Message:
    return msg("The sequences are taken from `{names}`.", names=listed(names))


def listed(names: Sequence[str]) -> str:
    return excerpt(", ".join(names), 100)


def distinct(names: Sequence[str]) -> list[str]:
    """Names that can each be chosen: a blank or repeated one gets its position."""
    seen: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name.replace("\t", " ") or f"#{position}"  # a link puts tabs between names
        while name in seen:
            name = f"{name} #{position}"
        seen[name] = None
    return list(seen)
