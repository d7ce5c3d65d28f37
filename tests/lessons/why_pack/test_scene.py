"""What is drawn, read back from the SVG and held against torch."""

from seqviz.lessons import why_pack
from seqviz.lessons.common.settings import DEFAULTS
from tests.batches import SENTENCES
from tests.lessons.helpers import cells


def test_yes_drifts_while_the_packed_run_stops():
    scene = why_pack.build(SENTENCES, DEFAULTS).scene
    texts = [text for _, text, _ in cells(scene, "track0")]
    tokens, alone, padded, packed = (texts[n : n + 5] for n in range(0, 20, 5))
    assert tokens == ["Yes", "pad", "pad", "pad", "pad"]
    assert alone == packed == [padded[0]] * 5
    assert padded[-1] != padded[0]
