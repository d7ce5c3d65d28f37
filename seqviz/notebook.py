"""`seqviz.show`: the app's pictures for a notebook."""

from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence

from seqviz.draw.export import step_index, to_fragment, to_html, to_svg
from seqviz.draw.scene import Scene
from seqviz.lessons import lstm
from seqviz.lessons.pack.round_trip import round_trip_scene
from seqviz.networks.from_tensors import as_network, as_packing
from seqviz.settings.table import DEFAULTS


class Figure:
    """Displays as the player in a notebook."""

    def __init__(self, scene: Scene, still: int = -1) -> None:
        self._scene, self._still = scene, still

    def to_html(self) -> str:
        """A whole interactive page that needs no server and no network."""
        return to_html(self._scene.as_json("en"))

    def to_svg(self, step: int | str | None = None) -> str:
        """A still of the finished picture, or of `step`: a name, or a number from 1."""
        at = self._still if step is None else step_index(self._scene, step)
        return to_svg(self._scene, step=at)

    def _repr_html_(self) -> str:
        return to_fragment(self._scene.as_json("en"))

    def __repr__(self) -> str:
        return f"<seqviz figure: {self._scene.title}>"


def show(
    x: Any, lengths: Any = None, *, batch_first: bool = False, rnn: nn.RNNBase | None = None
) -> Figure:
    """Draw a list of sequences, a padded tensor with its `lengths`, or a `PackedSequence`.

    A Hugging Face batch, or any mapping with `input_ids`, is drawn as given, with its faults.

    A sequence is a tensor or a list of numbers or tokens. `batch_first` is the layout of a padded
    tensor. With `rnn`, the figure steps through that module reading `x`, which must then hold its
    input features.
    """
    # The stripes need autograd, whatever mode the caller is in.
    with torch.inference_mode(False):
        packing, features = as_packing(x, lengths, batch_first)
        if rnn is None:
            return Figure(round_trip_scene(packing, with_code=not isinstance(x, PackedSequence)))
        own = (packing, *as_network(rnn, features, packing.batch.pad_id))
        scene = lstm.build(packing.batch, DEFAULTS, own).scene
    return Figure(scene, still=scene.opens_on)
