"""`Figure.to_svg(step)`."""

from xml.etree import ElementTree

import pytest

import seqviz

FIGURE = seqviz.show([[4, 5], [7], [1, 2, 3]])


def packed_so_far(step):
    groups = ElementTree.fromstring(FIGURE.to_svg(step)).iter("{http://www.w3.org/2000/svg}g")
    flown = (each for each in groups if each.get("data-source") == "sorted")
    return ["".join(each.itertext()) for each in flown if "future" not in each.get("class")]


def test_a_step_is_its_name_or_its_number_in_the_player():
    assert FIGURE.to_svg("list") == FIGURE.to_svg(1) != FIGURE.to_svg(2) == FIGURE.to_svg("pad")
    assert FIGURE.to_svg(-1) == FIGURE.to_svg(7) == FIGURE.to_svg()
    assert packed_so_far("pack.0") == ["1", "4", "7"]
    assert packed_so_far("pack.1") == ["1", "4", "7", "2", "5"]


@pytest.mark.parametrize("step", [0, 8, -8, "packing", 1.5])
def test_a_step_that_is_not_there_lists_those_that_are(step):
    with pytest.raises(seqviz.InputError, match=r"from 1 to 7.*list, pad, sort"):
        FIGURE.to_svg(step)
