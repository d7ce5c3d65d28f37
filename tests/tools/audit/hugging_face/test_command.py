import json

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from seqviz.tools.audit import command
from tests.tools.audit.test_others_models import built, transformers


def saved(folder, name, family, has_tokenizer=True):
    built(name, family, intermediate_size=32).save_pretrained(folder)
    if has_tokenizer:
        vocabulary = ["<end>", "<unknown>", "the", "film", "it", "and", "on", "."]
        words = Tokenizer(models.WordLevel({w: n for n, w in enumerate(vocabulary)}, "<unknown>"))
        words.pre_tokenizer = pre_tokenizers.Whitespace()
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=words, eos_token="<end>", unk_token="<unknown>"
        ).save_pretrained(folder)
    return str(folder)


def test_a_folder_is_audited_with_its_tokenizer_on_each_side(tmp_path, capsys):
    folder = saved(tmp_path, "GPT2LMHeadModel", "GPT2")
    assert command.main([folder, "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    verdicts = {side: found["verdict"] for side, found in result["sides"].items()}
    assert (result["verdict"], verdicts) == ("leak", {"right": "sound", "left": "leak"})
    assert result["sides"]["left"]["leaks"][0]["file"].endswith("modeling_gpt2.py")

    assert command.main([folder, "--side", "right"]) == 0
    assert capsys.readouterr().out.startswith("== GPT2LMHeadModel, padded on the right ==\nEach of")


def test_tiny_needs_only_a_config(tmp_path):
    transformers.LlamaConfig().save_pretrained(tmp_path)  # of 7 billion parameters
    assert command.main([str(tmp_path), "--tiny"]) == 0


@pytest.mark.parametrize("options", [[], ["--tiny"]])
@pytest.mark.parametrize("model_type", ["own", "llama"])
def test_code_in_a_repository_never_runs(tmp_path, capsys, model_type, options):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    remote = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    config = {"model_type": model_type, "architectures": ["OwnModel"], "auto_map": remote}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert command.main([str(tmp_path), *options]) == 2
    assert "never runs" in capsys.readouterr().out and not (tmp_path / "ran").exists()


def test_what_cannot_be_told_exits_with_2(tmp_path, capsys):
    assert command.main([str(tmp_path), "--json"]) == 2
    assert json.loads(capsys.readouterr().out)["verdict"] == "unknown"
    assert command.main(["vit", "--tiny"]) == 2
    assert "pixel_values" in capsys.readouterr().out
    assert command.main([saved(tmp_path, "GPT2Model", "GPT2", has_tokenizer=False)]) == 2
    assert "tokenizer" in capsys.readouterr().out


def test_without_transformers_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr(command, "find_spec", lambda name: None)
    assert command.main(["gpt2"]) == 2
    assert "pip install transformers" in capsys.readouterr().out
