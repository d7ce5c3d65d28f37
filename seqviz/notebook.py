"""`seqviz.show`: the app's pictures for a notebook."""

from typing import Any

from torch import nn
from torch.nn.utils.rnn import PackedSequence

from seqviz.draw.export import to_fragment, to_html, to_svg
from seqviz.draw.scene import Scene
from seqviz.draw.window import choose_window
from seqviz.lessons.common.code import LENGTHS, PACK, options, pad_call
from seqviz.lessons.common.from_tensors import as_packing
from seqviz.lessons.common.packing import Packing
from seqviz.lessons.lstm import scene as recurrent
from seqviz.lessons.lstm.run import trace_module
from seqviz.lessons.walkthrough import scene as walkthrough


class Figure:
    """Displays as the player in a notebook."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def to_html(self) -> str:
        """A whole interactive page that needs no server and no network."""
        return to_html(self._scene.as_json("en"))

    def to_svg(self) -> str:
        """A still of the last step."""
        return to_svg(self._scene)

    def _repr_html_(self) -> str:
        return to_fragment(self._scene.as_json("en"))

    def __repr__(self) -> str:
        return f"<seqviz figure: {self._scene.title}>"


def show(
    x: Any, lengths: Any = None, *, batch_first: bool = False, rnn: nn.RNNBase | None = None
) -> Figure:
    """Draw a list of sequences, a padded tensor with its `lengths`, or a `PackedSequence`.

    A sequence is a tensor or a list of numbers or tokens. `batch_first` is the layout of a padded
    tensor. With `rnn`, the figure steps through that module reading `x`, which must then hold its
    input features.
    """
    packing, features = as_packing(x, lengths, batch_first)
    if rnn is None:
        window = choose_window(packing.batch.lengths, walkthrough.CELLS_PER_TOKEN)
        return Figure(walkthrough.walkthrough_scene(packing, None, window, _lines(packing, x)))
    traced = trace_module(packing, rnn, _as_input(features, rnn))
    window = choose_window(packing.batch.lengths, recurrent.copies(traced))
    return Figure(recurrent.recurrent_scene(traced, window, {"run": "output, state = rnn(packed)"}))


def _as_input(features: PackedSequence, rnn: object) -> PackedSequence:
    """Floats go to the module's device and precision; one number a step is one feature."""
    data, weight = features.data, getattr(rnn, "weight_ih_l0", None)
    if weight is None or not data.is_floating_point():
        return features  # `trace` says what is wrong
    return features._replace(data=data.reshape(len(data), -1)).to(weight.device, weight.dtype)


def _lines(packing: Packing, x: object) -> dict[str, str]:
    if isinstance(x, PackedSequence):
        return {}  # how it was made is not known
    fill = options(padding_value=(packing.batch.pad_id, 0))
    return {
        "list": LENGTHS,
        "pad": f"padded = {pad_call(packing.batch)}",
        "pack": PACK,
        "unpack": f"unpacked, _ = pad_packed_sequence(packed, batch_first=True{fill})",
    }
