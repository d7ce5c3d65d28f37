"""Inputs to start from."""

from seqviz.messages import Message, msg

DEFAULT_TEXT = "the cat sat\nYes\nwe like green tea"

EXAMPLES: dict[str, tuple[Message, str]] = {
    "sentences": (msg("Sentences"), DEFAULT_TEXT),
    "characters": (msg("Words, by character"), "plum\nfig\napricot\nmango"),
    "chinese": (msg("Chinese"), "我爱学习\n好\n今天天气很好\n谢谢"),
    "ids": (msg("Token ids"), "12 7 33\n19\n5 9 41 8 2\n4 27"),
    "frames": (
        msg("Feature frames"),
        "[[[0.2, -1.1], [0.7, 0.4], [1.3, 0.9]],\n"
        " [[-0.5, 0.8]],\n"
        " [[0.1, 0.3], [-0.9, 1.2], [0.6, -0.4], [1.5, -0.2]]]",
    ),
    "three": (msg("Tutorial: three short sequences"), "[[1, 2], [3], [4, 5, 6]]"),
    "bert": (
        msg("Tutorial: five sentences as BERT ids"),
        "101 872 1962 2769 3221 671 702 156 10986 2339 4923 2360 102\n"
        "101 704 1744 782 102\n"
        "101 2769 6206 1962 1962 2339 868 1222 1213 2914 7178 743 2791 743 6756 102\n"
        "101 872 102\n"
        "101 5439 2038 5439 2038 5439 2038 2769 4263 872 102",
    ),
    "lstm": (
        msg("Tutorial: three sentences as BERT ids"),
        "101 704 1744 782 102\n101 872 102\n101 5439 2038 5439 2038 102",
    ),
    "dishes": (msg("Tutorial: three words by character"), "ghatmasala\nnicela\nchutpakodas"),
    "loader": (msg("Tutorial: a data set of four"), "[[1, 2, 3, 4], [5, 6, 7], [7, 8], [9]]"),
}
