"""Inputs to start from. A tutorial's example also opens its page and sets its network."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from seqviz.messages import Message, msg

DEFAULT_TEXT = "the food was cold\nawful\nwe loved every minute of this lovely little film"
# A tutorial's network is one plain layer, whatever was chosen before.
_PLAIN = {"cell": "lstm", "layers": 1, "bidirectional": False, "h0": False, "raw_ids": False}
_BERT = {"unit": "bert-base-chinese"}


@dataclass(frozen=True)
class Example:
    name: Message
    text: str
    page: str | None = None  # None stays on the page that is open
    step: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    note: Message | None = None  # what such tutorials get wrong


EXAMPLES: dict[str, Example] = {
    "reviews": Example(msg("Reviews"), DEFAULT_TEXT),
    "sentences": Example(msg("Short sentences"), "the cat sat\nYes\nwe like green tea"),
    "prompts": Example(
        msg("Prompts"), "The food was\nI really\nOnce upon a\nthe battery life of this phone is"
    ),
    "characters": Example(msg("Words, by character"), "plum\nfig\napricot\nmango"),
    "chinese": Example(msg("Chinese"), "我爱学习\n好\n今天天气很好\n谢谢"),
    "ids": Example(msg("Token ids"), "12 7 33\n19\n5 9 41 8 2\n4 27"),
    "frames": Example(
        msg("Feature frames"),
        "[[[0.2, -1.1], [0.7, 0.4], [1.3, 0.9]],\n"
        " [[-0.5, 0.8]],\n"
        " [[0.1, 0.3], [-0.9, 1.2], [0.6, -0.4], [1.5, -0.2]]]",
    ),
    "three": Example(
        msg("Tutorial: 3 × 4 comes back as 3 × 3"),
        "[[1, 2], [3], [4, 5, 6]]",
        "unpack",
        "round_trip",
        _PLAIN | {"cell": "digits", "batch_first": True},
        msg(
            "Tutorials say that unpacking gives your padded tensor back. It gives back only as "
            "many columns as the longest sequence has."
        ),
    ),
    "bert": Example(
        msg("Tutorial: five sentences through BERT's tokenizer"),
        "你好我是一个nlp工程师\n中国人\n我要好好工作努力挣钱买房买车\n你\n老婆老婆老婆我爱你",
        "pack",
        "sizes",
        _BERT,
        msg(
            "Tutorials say that packing removes the zeros, and read `batch_sizes` as lengths. "
            "Packing follows the lengths that you give, and `batch_sizes` counts columns."
        ),
    ),
    "lstm": Example(
        msg("Tutorial: raw ids into an LSTM"),
        "中国人\n你\n老婆老婆",
        "lstm",
        "h_n",
        _PLAIN | _BERT | {"raw_ids": True, "hidden": 3, "seed": 34},
        msg(
            "Tutorials feed token ids to an LSTM as floats, and every row then reads the same. "
            "Embed the ids: switch off “Raw ids” to see the rows differ."
        ),
    ),
    "dishes": Example(
        msg("Tutorial: three words by character"),
        "ghatmasala\nnicela\nchutpakodas",
        "unpack",
        "order",
        _PLAIN | {"unit": "char", "embedding": 3, "hidden": 5, "batch_first": False},
        msg(
            "Tutorials sort by hand, and say that the unpacked batch is sorted by length. With "
            "`enforce_sorted=False` it comes back in your order, and so does `h_n`."
        ),
    ),
    "loader": Example(
        msg("Tutorial: a data set of four"),
        "[[1, 2, 3, 4], [5, 6, 7], [7, 8], [9]]",
        "dataloader",
        "collate.0",
        {"collate": "longest", "batch_size": 2, "shuffle": True, "drop_last": False, "seed": 1},
        msg(
            "Tutorials pad every item to one length, or say that a `collate_fn` cannot return a "
            "`PackedSequence`. It can, and it need pad only to each batch's longest."
        ),
    ),
}


def note_for(text: str, page: str) -> Message | None:
    return next(
        (each.note for each in EXAMPLES.values() if (each.text, each.page) == (text, page)), None
    )


def is_example(text: str) -> bool:
    return any(each.text == text for each in EXAMPLES.values())
