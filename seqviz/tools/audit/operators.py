"""The one table of torch's operators: what each does to a sequence, and its parameters' names."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import torch


class Operator(NamedTuple):
    pattern: str  # of torch's names, without their underscores
    family: str | None
    parameters: str = "input other"  # in order, as far as the audit reads them
    is_mostly_harmless: bool = False  # it usually works within a token, and passes errors on


_RECURRENT = "hx params has_biases num_layers dropout train bidirectional"
_PACKED_RECURRENCE = f"input batch_sizes {_RECURRENT}"
_LOSS = "input target weight size_average ignore_index reduce reduction"
_MULTI_HEAD = (
    "query key value embed_dim_to_check num_heads in_proj_weight in_proj_bias bias_k bias_v "
    "add_zero_attn dropout_p out_proj_weight out_proj_bias training key_padding_mask"
)

OPERATORS = (
    Operator("lstm|gru|rnn_tanh|rnn_relu", "recurrence", f"input {_RECURRENT} batch_first"),
    Operator("(lstm|gru|rnn_tanh|rnn_relu)_cell", "recurrence", "input hx"),
    Operator("pack_padded_sequence|pad_packed_sequence", "packing", "input lengths"),
    Operator(r"conv(_transpose)?\dd|conv_tbc|convolution", "convolution", "input weight bias"),
    Operator(r"(max|avg|lp)_pool\dd.*|unfold|pad|stft", "window"),
    Operator("mean|nanmean", "mean", "input dim"),
    Operator(r"adaptive_avg_pool\dd|embedding_bag", "mean"),
    Operator("a?max|a?min|arg(max|min)|median|sort|logsumexp", "max", "input dim"),
    Operator("topk", "max", "input k dim"),
    Operator(r"adaptive_max_pool\dd.*", "max"),
    Operator("sum|nansum|cumsum|prod", "sum", "input dim"),
    Operator("matmul", "sum", is_mostly_harmless=True),
    Operator(r"b?mm|baddbmm|einsum|norm|linalg_\w*norm|normalize", "sum"),
    Operator("(log_)?softmax", "softmax", "input dim"),
    Operator("scaled_dot_product_attention", "attention", "query key value attn_mask dropout_p"),
    Operator("multi_head_attention_forward", "attention", _MULTI_HEAD),
    Operator("(layer|rms)_norm", "normalisation", is_mostly_harmless=True),
    Operator("(group|instance)_norm", "normalisation"),
    Operator("(std|var)(_mean)?", "normalisation", "input dim"),
    Operator(
        "batch_norm",
        "batch_norm",
        "input running_mean running_var weight bias training momentum eps",
    ),
    Operator("embedding", "positions", "input weight"),
    Operator("getitem", "indexing", "input index", is_mostly_harmless=True),
    Operator("select|narrow|gather|index_select", "indexing", "input dim index"),
    Operator("take_along_dim|unbind|chunk|split", "indexing"),
    Operator("view|reshape|cat", "reshaping", is_mostly_harmless=True),
    Operator("view_as|reshape_as|flatten|unflatten|repeat|tile|stack", "reshaping"),
    Operator("cross_entropy|nll_loss", "loss", _LOSS),
    Operator(r"\w*_loss|\w*cross_entropy\w*|kl_div", "loss", "input target"),
    Operator(r"rand(n|int)?(_like)?|randperm|bernoulli|multinomial|normal|uniform", "random"),
    Operator("exponential|gumbel_softmax|poisson", "random"),
    Operator(r"(feature_)?(alpha_)?dropout(\dd)?", None, "input p training"),
    Operator("script", "script"),
    Operator("return|tensor|as_tensor|from_numpy", "outside"),
    Operator(r"flip|roll|interpolate|fft_\w+|pad_sequence", "other"),
)
_UNLISTED = Operator("", None)
_ALIASES = {"axis": "dim"}

RECURRENT_LAYERS = {"lstm", "gru", "rnn_tanh", "rnn_relu"}
DIVISIONS = {"div", "truediv", "true_divide", "divide", "itruediv"}


@cache
def operator_named(name: str) -> Operator:
    return next((each for each in OPERATORS if re.fullmatch(each.pattern, name)), _UNLISTED)


@dataclass(frozen=True, slots=True)
class Call:
    """A call that torch is about to make, with its arguments by name."""

    function: Callable[..., Any]
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @classmethod
    def of(cls, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> "Call":
        name = getattr(function, "__name__", "")
        if name in ("__get__", "__set__"):
            name = getattr(function.__self__, "__name__", name)
        return cls(function, name.strip("_"), args, kwargs)

    @property
    def is_attribute(self) -> bool:
        """As `x.shape` or `x.grad = None`."""
        return getattr(self.function, "__name__", "") in ("__get__", "__set__")

    @property
    def written(self) -> torch.Tensor | None:
        """The tensor that it changes in place."""
        name = getattr(self.function, "__name__", "")
        is_in_place = name.endswith("_") and not name.endswith("__") and name != "requires_grad_"
        target = self.kwargs.get("out")
        if self.args and (is_in_place or name == "__setitem__" or self.kwargs.get("inplace")):
            target = self.args[0]
        return target if isinstance(target, torch.Tensor) else None

    @property
    def parameters(self) -> list[str]:
        # The two overloads differ in their fourth argument: `has_biases` or the list of weights.
        if self.name in RECURRENT_LAYERS and not any(isinstance(a, bool) for a in self.args[:4]):
            return _PACKED_RECURRENCE.split()
        return operator_named(self.name).parameters.split()

    def arguments(self) -> Iterator[tuple[str | int, Any]]:
        """Those that the table does not name go by their position."""
        names = self.parameters
        for position, given in enumerate(self.args):
            yield names[position] if position < len(names) else position, given
        for name, given in self.kwargs.items():
            yield _ALIASES.get(name, name), given

    def get(self, parameter: str, default: Any = None) -> Any:
        return dict(self.arguments()).get(parameter, default)

    def replacing(self, **changes: Any) -> "Call":
        positional = zip(self.parameters, self.args, strict=False)
        args = [changes.pop(name, given) for name, given in positional]
        return replace(self, args=(*args, *self.args[len(args) :]), kwargs=self.kwargs | changes)

    def __call__(self) -> Any:
        return self.function(*self.args, **self.kwargs)
