"""Builds an architecture small, with random weights: its code decides where padding gets in."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.command.pretrained import class_of
from seqviz.tools.audit.command.subject import FEATURES, TEXT, Subject, input_name_of

LENGTHS = (23, 40, 18, 31)  # tokens
FRAMES_A_TOKEN, POINTS_A_TOKEN = 4, 160
WIDTH, HEADS, LAYERS, MOST_LAYERS, VOCABULARY = 64, 4, 2, 6, 128
FIRST_WORD = 10  # the ids below it are kept for special tokens
MOST_PARAMETERS = 30 * 10**6
NOISE = 0.05  # on each trained weight: a bias of 0 or a gate that starts shut would hide a leak

_DEPTH = r"(num|n)_(hidden_|encoder_|decoder_|adapter_)?layers?|(en|de)coder_layers"
_SIZES = {
    r"(\w+_)?(num|n)_(\w+_)?(key_value|kv|key)_(heads?|groups)": HEADS // 2,
    r"(\w+_)?(num|n)_(\w+_)?heads?|\w+_attention_heads": HEADS,
    r"qk_(rope|nope)_head_dim|rotary_dim": WIDTH // HEADS // 2,
    r"(\w+_)?(head_(dim|size)|d_head)|d_kv|kv_channels|dim_head": WIDTH // HEADS,
    r"(\w+_)?(lora_rank|state_size|d_state)": WIDTH // HEADS,
    r"(\w+_)?(hidden_(size|dim)|embed(ding)?_(size|dim))|d_model|n_embd|dim|emb_dim": WIDTH,
    r"d_embed|lru_width|word_embed_proj_dim|(\w+_)?projection_dim|hidden_size_\w+": WIDTH,
    r"(\w+_)?(intermediate_(size|dim)|ffn_dim|ff_dim)(_\w+)?|d_ff|dff|[dn]_inner": 2 * WIDTH,
    r"feed_forward_size": 2 * WIDTH,
    r"(\w+_)?vocab_size(_\w+)?": VOCABULARY,
    r"(moe_)?(num|n)_(local_|routed_)?experts|zero_expert_num": 4,
    r"num_experts_per_tok(en)?|moe_(top_?k|k)|top_k_experts|experts_per_token": 2,
    r"n_groups?|topk_group|mamba_n_groups|first_k_dense_replace|num_dense_layers": 1,
    r"(mamba_)?chunk_size": 16,
    r"num_hash_buckets|max_position_embeddings": 4096,
    r"attention_window": 8,
    r"block_size": 2,  # so that sparse attention sets in at these lengths
    r"num_random_blocks": 1,
}
# What the rules above cannot know, by model type.
_EXPERTS = {"n_routed_experts": 4, "n_shared_experts": 1, "num_experts_per_tok": 2}
_OWN_SIZES: dict[str, dict[str, Any]] = {
    "deepseek_v2": _EXPERTS,
    "dots1": _EXPERTS,
    "esm": {"vocab_size": VOCABULARY},
    "falcon_h1": {"mamba_d_ssm": 2 * WIDTH},
    "hunyuan_v1_dense": {"head_dim": WIDTH // HEADS},
    "hunyuan_v1_moe": {"head_dim": WIDTH // HEADS},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1},
    "ministral": {"head_dim": WIDTH // HEADS},
    "mobilebert": {"intra_bottleneck_size": WIDTH // 2, "true_hidden_size": WIDTH // 2},
    "lilt": {"hidden_size": 96},
    "mamba2": {"head_dim": 2 * WIDTH // HEADS},
    "recurrent_gemma": {"num_hidden_layers": 3},
    "reformer": {"axial_pos_embds": False, "attn_layers": ["local", "local"]},
}
_FEATURE_COUNTS = ("feature_projection_input_dim", "input_feat_per_channel", "num_mel_bins")


def _small(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return _shrunk(value) if name.endswith(("config", "coder")) else value
    if isinstance(value, list | tuple) and re.search(
        "_id$|conv_dim|intermediate_size|window", name
    ):
        return [_small(name.replace("conv_dim", "dim"), each) for each in value]
    if type(value) is not int:
        return value
    if re.search("_(id|index)$", name):
        return value if value < FIRST_WORD else 1 + value % (FIRST_WORD - 1)
    sizes = (size for pattern, size in _SIZES.items() if re.fullmatch(pattern, name))
    return min(value, next(sizes, value))


def _kept_layers(settings: Mapping[str, Any], depth: int) -> list[int]:
    """The first ones, and one of each other kind."""
    lists = [
        v for k, v in settings.items() if "type" in k and isinstance(v, list) and len(v) == depth
    ]
    kinds = [repr([each[n] for each in lists]) for n in range(depth)]
    firsts = {kinds.index(kind) for kind in kinds} | set(range(min(depth, LAYERS)))
    return sorted(firsts)[:MOST_LAYERS]


def _shrunk(settings: Mapping[str, Any]) -> dict[str, Any]:
    small = {name: _small(name, value) for name, value in settings.items()}
    for name, depth in settings.items():
        if re.fullmatch(_DEPTH, name) and type(depth) is int:
            kept = _kept_layers(settings, depth)
            small[name] = len(kept)
            for other, value in settings.items():
                if (
                    isinstance(value, list)
                    and len(value) == depth
                    and not other.startswith("conv_")
                ):
                    small[other] = [_small(other, value)[n] for n in kept]
            if by_layer := settings.get("per_layer_config"):
                own = {int(n): _shrunk(each) for n, each in by_layer.items()}
                small["per_layer_config"] = {i: own[n] for i, n in enumerate(kept) if n in own}
    return small | _tied(settings, small) | _OWN_SIZES.get(settings.get("model_type", ""), {})


def _tied(settings: Mapping[str, Any], small: Mapping[str, Any]) -> dict[str, Any]:
    """The sizes that must agree with others."""
    tied = {}
    for name, count in settings.items():
        heads = name.replace("key_value_heads", "attention_heads")
        if heads != name and heads in settings and count in (None, settings[heads]):
            tied[name] = small[heads]
    if "qk_rope_head_dim" in small and settings.get("head_dim") == settings["qk_rope_head_dim"]:
        tied["head_dim"] = small["qk_rope_head_dim"]
    if "mamba_d_head" in small and "mamba_n_heads" in small:
        tied["mamba_d_head"] = 2 * WIDTH // small["mamba_n_heads"]
    if "num_kv_shared_layers" in small:
        tied["num_kv_shared_layers"] = 0
    return tied


def subject_of(config: Any) -> Subject:
    kind = class_of(config)
    name, settings = input_name_of(kind), _shrunk(config.to_dict())
    for key in ("quantization_config", "dtype", "torch_dtype"):
        settings.pop(key, None)
    config = type(config).from_dict(settings)
    if getattr(config, "pad_token_id", None) is None:
        config.pad_token_id = 0
    with torch.device("meta"):
        count = sum(each.numel() for each in kind(config).parameters())
    if count > MOST_PARAMETERS:
        raise InputError(
            msg("Made small, {kind} still has {n:,} parameters.", kind=kind.__name__, n=count)
        )
    with torch.random.fork_rng([]), torch.no_grad():
        torch.manual_seed(0)
        model = kind(config).eval()
        for weight in (each for each in model.parameters() if each.requires_grad):
            weight.add_(torch.randn_like(weight), alpha=NOISE)
        samples = [_sample(name, config, length) for length in LENGTHS]
    filler = config.pad_token_id if name == TEXT else 0
    return Subject(model, samples, partial(_padded, name, filler))


def _sample(name: str, config: Any, length: int) -> Tensor:
    if name == TEXT:
        words = min(VOCABULARY, getattr(config, "vocab_size", None) or VOCABULARY)
        return torch.randint(min(FIRST_WORD, words // 2), words, (length,))
    if name != FEATURES:
        return torch.randn(length * POINTS_A_TOKEN)
    holders = (config, getattr(config, "encoder_config", None))
    counts = (getattr(each, key, None) for each in holders for key in _FEATURE_COUNTS)
    return torch.randn(length * FRAMES_A_TOKEN, next(filter(None, counts), 80))


def _padded(name: str, filler: int, side: str, samples: list[Tensor]) -> dict[str, Tensor]:
    real = [torch.ones(len(sample), dtype=torch.long) for sample in samples]
    return {
        name: pad_sequence(samples, True, filler, side),
        "attention_mask": pad_sequence(real, True, 0, side),
    }
