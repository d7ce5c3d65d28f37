import json
import threading
from unittest.mock import MagicMock

import huggingface_hub
import pytest
import tokenizers
from huggingface_hub import errors

from seqviz import subwords
from seqviz.reading import read
from seqviz.subwords import TOKENIZERS, TokenizerUnavailable


def read_or_skip(text, unit):
    try:
        return read(text, unit=unit)
    except TokenizerUnavailable:
        pytest.skip(f"{unit} is not cached, and huggingface.co is out of reach")


def test_the_chinese_tokenizer_gives_the_published_ids():
    batch = read_or_skip("中国人\nnlp", "bert-base-chinese").batch([0, 1], 99)
    assert batch.values == ((101, 704, 1744, 782, 102), (101, 156, 10986, 102))
    assert batch.tokens[0] == ("[CLS]", "中", "国", "人", "[SEP]")
    assert (batch.pad_id, batch.pad_token) == (0, "[PAD]")


def test_the_chinese_tokenizer_does_not_lower_case():
    tokens = read_or_skip("自然语言 NLP 处理", "bert-base-chinese").sequences[0]
    assert tokens == ["[CLS]", *"自然语言", "[UNK]", *"处理", "[SEP]"]


def test_gpt2_pads_with_its_end_of_text_token():
    batch = read_or_skip("Hello world!", "gpt2").batch([0], 99)
    assert batch.values == ((15496, 995, 0),)
    assert (batch.pad_id, batch.pad_token) == (50256, "<|endoftext|>")


@pytest.mark.parametrize("unit", TOKENIZERS)
def test_a_row_read_in_pieces_has_the_tokens_of_the_whole(unit):
    text = " ".join(["Unbelievable, naïve cats"] * 6_000)
    reading = read_or_skip(text, unit)
    tokenizer = subwords.load_tokenizer(unit)
    whole = tokenizer.tokens(tokenizer.encode(text, add_special_tokens=True))
    assert (reading.lengths, reading.sequences) == ([len(whole)], [whole])


@pytest.fixture
def hub(monkeypatch):
    """Sets what a download does, with nothing in the cache."""
    monkeypatch.setattr(subwords, "_attempts", {})
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    return lambda download: monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (errors.LocalEntryNotFoundError("offline"), "Check the connection"),
        (errors.GatedRepoError("401", response=MagicMock()), "Check the name"),
        (errors.EntryNotFoundError("404"), "has no tokenizer.json"),
        (OSError("No space left on device"), "could not be loaded: OSError: No space"),
        (None, "could not be loaded"),  # what came is no tokenizer
    ],
)
def test_a_failure_names_its_own_cause(hub, error, cause):
    hub(MagicMock(side_effect=error, return_value=__file__))
    with pytest.raises(TokenizerUnavailable, match=cause):
        read("a b", unit="gpt2")


def test_a_failed_download_is_remembered_for_a_while(hub, monkeypatch):
    hub(download := MagicMock(side_effect=errors.LocalEntryNotFoundError("offline")))
    for retry_seconds, expected in ((60, 1), (60, 1), (0, 2)):
        monkeypatch.setattr(subwords, "RETRY_SECONDS", retry_seconds)
        with pytest.raises(TokenizerUnavailable, match="gpt2"):
            read("a b", unit="gpt2")
        assert download.call_count == expected


def test_a_download_that_hangs_is_not_waited_for(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(subwords, "_build", lambda name: released.wait())
    monkeypatch.setattr(subwords, "_attempts", {})
    monkeypatch.setattr(subwords, "WAIT_SECONDS", 0)
    with pytest.raises(TokenizerUnavailable, match="still downloading"):
        read("a b", unit="gpt2")
    assert not subwords.is_loaded("gpt2")
    released.set()


def test_any_tokenizers_name_with_its_own_special_tokens():
    batch = read_or_skip("hello world\nhi", "google-t5/t5-small").batch([0, 1], 99)
    assert batch.tokens[0] == ("▁hello", "▁world", "</s>") and batch.pad_token == "<pad>"
    with pytest.raises(ValueError, match="must be one of"):
        read("a b", unit="words")


def small_tokenizer():
    words = ["<pad>", "a", "?", "<fill>", "<end>"]
    model = tokenizers.models.WordLevel({w: n for n, w in enumerate(words)}, unk_token="?")
    own = tokenizers.Tokenizer(model)
    own.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    return own


PADDING = {"strategy": "BatchLongest", "direction": "Right", "pad_to_multiple_of": None}
PADDING |= {"pad_id": 3, "pad_type_id": 0, "pad_token": "<fill>"}


@pytest.mark.parametrize(
    ("files", "pad_id"),
    [
        ({"tokenizer_config": {"pad_token": "<fill>"}, "config": {"pad_token_id": 1}}, 3),
        ({"special_tokens_map": {"pad_token": {"content": "<fill>"}}}, 3),
        ({"tokenizer": {"padding": PADDING}, "config": {"pad_token_id": 1}}, 3),
        ({"tokenizer_config": {"eos_token": "<end>"}, "config": {"pad_token_id": 0}}, 0),
        ({"tokenizer_config": {"pad_token": None, "eos_token": "<end>"}}, 4),
        ({"config": {"pad_token_id": -1, "eos_token_id": [4, 1]}}, 4),
        ({}, None),
    ],
)
def test_the_pad_id_is_the_one_that_the_files_state(hub, tmp_path, files, pad_id):
    whole = json.loads(small_tokenizer().to_str()) | files.get("tokenizer", {})
    for name, settings in (files | {"tokenizer": whole}).items():
        (tmp_path / f"{name}.json").write_text(json.dumps(settings))

    def download(repository, name):
        if not (tmp_path / name).exists():
            raise errors.EntryNotFoundError("404")
        return tmp_path / name

    hub(download)
    reading = read("a a\na", unit="some/model")
    assert (reading.lengths, reading.batch([0], 9).pad_id) == ([2, 1], pad_id or 0)
    assert ("does not say what it pads with" in " ".join(reading.notes)) == (pad_id is None)


@pytest.mark.parametrize(
    ("name", "pad"),
    [
        ("sentence-transformers/all-mpnet-base-v2", (1, "<pad>")),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", (2, "<|im_end|>")),
        ("openai-community/gpt2", (50256, "<|endoftext|>")),
    ],
)
@pytest.mark.slow
def test_published_tokenizers_pad_as_transformers_does(name, pad):
    batch = read_or_skip("a b", name).batch([0], 9)
    assert (batch.pad_id, batch.pad_token) == pad


def test_a_tokenizer_object_is_used_and_left_as_it_is():
    own = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({"[PAD]": 0, "a": 1, "?": 2}, unk_token="?")
    )
    own.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    before = own.to_str()
    for unit in (own, *([own.compile()] if hasattr(own, "compile") else [])):
        assert read("a b a\nb", unit=unit).sequences == [["a", "?", "a"], ["?"]]
    assert own.to_str() == before
