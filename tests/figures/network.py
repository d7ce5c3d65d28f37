"""Reading the unrolled network back from its picture."""

import re

from tests.pictures import seen


def states(scene, step, screen="desk"):
    """(row of h_n, sequence, column) → each cell that has been computed."""
    return {
        tuple(map(int, re.findall(r"\d+", part.key))): part
        for part in seen(scene, step, screen).find(kind="cell")
        if "ahead" not in part.classes
    }


def results(scene, step):
    """For each sequence and each row of h_n: the result, the sequence alone, and the verdict."""
    picture, found = seen(scene, step), {}
    for part in picture.find("result"):
        found.setdefault(part.key, []).append(part)
    rows = []
    for result, alone in found.values():
        marks = picture.find("verdict", lane=result.lane)
        mark = min(marks, key=lambda mark: abs(mark.x - alone.x) + 9 * abs(mark.y - alone.y))
        rows.append([result.text, alone.text, mark.text])
    return rows


def tokens(scene, step):
    """The lanes from the top, each as its tokens' (sequence, step) from the left."""
    picture = seen(scene, step)
    lanes = picture.rows(cell for cell in picture.cells("network") if cell.key)
    return [[tuple(map(int, cell.key.split(","))) for cell in lane] for lane in lanes]


def counts(scene, step):
    return [int(part.text) for part in seen(scene, step).find("size")]
