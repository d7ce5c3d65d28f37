"""Complete and run the snippets that the pages show, so that the code shown is the code that ran.

Only source written in this package comes here. A user's text is never executed.
"""

import re
from typing import Any

MODULE_IMPORTS = {
    "Callable": "from collections.abc import Callable",
    "Any": "from typing import Any",
    "Path": "from pathlib import Path",
    "NamedTuple": "from typing import NamedTuple",
    "crc32": "from zlib import crc32\n",
    "np": "import numpy as np",
    "torch": "import torch",
    "F": "import torch.nn.functional as F",
    "Variable": "from torch.autograd import Variable",
}
RNN_UTILITIES = (
    "PackedSequence",
    "pack_padded_sequence",
    "pack_sequence",
    "pad_packed_sequence",
    "pad_sequence",
    "unpack_sequence",
    "unpad_sequence",
)
MAX_LINE = 80


def lines(*parts: str) -> str:
    return "\n".join(parts)


def with_imports(source: str) -> str:
    return lines(imports_for(source), "", source, "")


def imports_for(source: str) -> str:
    code = re.sub("#.*", "", source)
    used = set(re.findall(r"(?<![\w.])\w+", code))
    imports = [line for name, line in MODULE_IMPORTS.items() if name in used]
    if names := ", ".join(name for name in ("Tensor", "nn") if name in used):
        imports.append(f"from torch import {names}")
    if utilities := [name for name in RNN_UTILITIES if name in used]:
        start = "from torch.nn.utils.rnn import "
        names = ", ".join(utilities)
        if len(start + names) > MAX_LINE:
            names = lines("(", *(f"    {name}," for name in utilities), ")")
        imports.append(start + names)
    if "DataLoader" in used:
        imports.append("from torch.utils.data import DataLoader")
    return lines(*imports)


def execute(script: str, printed: list[str] | None = None) -> dict[str, Any]:
    """Run `script` and return its variables. What it prints is appended to `printed`."""
    output = [] if printed is None else printed
    # Its own `print`, because redirecting stdout would catch other visitors' threads too.
    variables: dict[str, Any] = {"print": lambda *items: output.append(" ".join(map(str, items)))}
    exec(script, variables)
    return variables
