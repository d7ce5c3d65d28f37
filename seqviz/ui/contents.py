"""The pages, in the order of the course. A page's key is its path and its file's name."""

from seqviz.messages import Message, msg, verbatim

HOME = "walkthrough"

SECTIONS: list[tuple[Message, dict[str, Message]]] = [
    (
        msg("Learn"),
        {
            HOME: msg("The story"),
            "why_pack": msg("Why pack?"),
            "pad": msg("Pad"),
            "pack": msg("Pack"),
            "lstm": verbatim("LSTM"),
            "unpack": msg("Unpack"),
        },
    ),
    (
        verbatim("Transformers"),
        {"masks": msg("Masks"), "generate": msg("Generate"), "concatenate": msg("Concatenate")},
    ),
    (msg("Apply"), {"dataloader": verbatim("DataLoader"), "batching": msg("Batching")}),
    (
        msg("Check"),
        {"mistakes": msg("Mistakes"), "audit": msg("Audit"), "practice": msg("Practice")},
    ),
]

PAGES = {key: name for _, pages in SECTIONS for key, name in pages.items()}


def url_path(page: str) -> str:
    return "" if page == HOME else page


def following(page: str) -> str | None:
    keys = list(PAGES)
    return keys[keys.index(page) + 1] if page != keys[-1] else None
