import threading

import pytest
import tokenizers

from seqviz.reading import read, subwords
from seqviz.reading.options import TOKENIZERS
from seqviz.reading.subwords import TokenizerUnavailable


def read_or_skip(text, unit):
    try:
        return read(text, unit=unit)
    except TokenizerUnavailable:
        pytest.skip(f"{unit} is not cached, and huggingface.co is out of reach")


def test_the_chinese_tokenizer_gives_the_published_ids():
    batch = read_or_skip("中国人\nNLP", "bert-base-chinese").batch([0, 1], 99)
    assert batch.values == ((101, 704, 1744, 782, 102), (101, 156, 10986, 102))
    assert batch.tokens[0] == ("[CLS]", "中", "国", "人", "[SEP]")
    assert (batch.pad_id, batch.pad_token) == (0, "[PAD]")


def test_gpt2_pads_with_its_end_of_text_token():
    batch = read_or_skip("Hello world!", "gpt2").batch([0], 99)
    assert batch.values == ((15496, 995, 0),)
    assert (batch.pad_id, batch.pad_token) == (50256, "<|endoftext|>")


@pytest.mark.parametrize("unit", TOKENIZERS)
def test_a_row_read_in_pieces_has_the_tokens_of_the_whole(unit):
    text = " ".join(["Unbelievable, naïve cats"] * 6_000)
    reading = read_or_skip(text, unit)
    whole = subwords.load_tokenizer(unit)._tokenizer.tokenize(text)
    assert (reading.lengths, reading.sequences) == ([len(whole)], [whole])


def test_a_failed_download_is_remembered_for_a_while(monkeypatch):
    downloads = []

    class Offline:
        @staticmethod
        def from_pretrained(name, local_files_only=False):
            downloads.extend([] if local_files_only else [name])
            raise OSError("offline")

    monkeypatch.setattr(tokenizers, "Tokenizer", Offline)
    monkeypatch.setattr(subwords, "_attempts", {})
    for retry_seconds, expected in ((60, 1), (60, 1), (0, 2)):
        monkeypatch.setattr(subwords, "RETRY_SECONDS", retry_seconds)
        with pytest.raises(TokenizerUnavailable, match="gpt2"):
            read("a b", unit="gpt2")
        assert len(downloads) == expected


def test_a_download_that_hangs_is_not_waited_for(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(subwords, "_build", lambda name: released.wait())
    monkeypatch.setattr(subwords, "_attempts", {})
    monkeypatch.setattr(subwords, "WAIT_SECONDS", 0)
    with pytest.raises(TokenizerUnavailable):
        read("a b", unit="gpt2")
    released.set()


def test_any_tokenizers_name_with_its_own_special_tokens():
    batch = read_or_skip("hello world\nhi", "google-t5/t5-small").batch([0, 1], 99)
    assert batch.tokens[0] == ("▁hello", "▁world", "</s>") and batch.pad_token == "<pad>"
    with pytest.raises(ValueError, match="must be one of"):
        read("a b", unit="words")


def test_a_tokenizer_object_is_used_and_left_as_it_is():
    own = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({"[PAD]": 0, "a": 1, "?": 2}, unk_token="?")
    )
    own.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    before = own.to_str()
    for unit in (own, own.compile()):
        assert read("a b a\nb", unit=unit).sequences == [["a", "?", "a"], ["?"]]
    assert own.to_str() == before
