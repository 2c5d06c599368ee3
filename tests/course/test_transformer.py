"""The transformer assignment's checkpoint, baselines and scripts."""

import bz2
import lzma
import runpy
import shutil
import sys

import numpy as np
import pytest

from helpers import REPOSITORY, bench

pytestmark = pytest.mark.slow

ASSIGNMENT = REPOSITORY / "assignments" / "transformer"
SOLUTION = REPOSITORY / "solutions" / "transformer"
SMALL = ["--vocab-size=300", "--context-size=24", "--width=8", "--steps=6", "--device=cpu"]


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    for folder in SOLUTION, ASSIGNMENT / "tests", ASSIGNMENT / "tests" / "hidden":
        monkeypatch.syspath_prepend(folder)


@pytest.fixture(scope="module")
def grader():
    with bench("transformer") as opened:
        yield opened


@pytest.fixture
def work(tmp_path):
    """A copy of the reference, to change."""
    others = shutil.ignore_patterns("mistakes", "alternatives", "__pycache__")
    return shutil.copytree(SOLUTION, tmp_path / "work", ignore=others)


def checkpoint_problem(grader, work):
    report = grader.grade(work, problems=["checkpoint"])
    assert report.status == "graded"
    return next(problem for problem in report.problems if problem.id == "checkpoint")


def run_script(monkeypatch, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    runpy.run_path(str(SOLUTION / name), run_name="__main__")


def test_the_tiers_are_the_compressors_sizes():
    from judge import TIERS

    train = (ASSIGNMENT / "data/train.txt").read_bytes()
    text = (ASSIGNMENT / "tests/hidden/data/held_out.txt").read_bytes()
    sizes = len(bz2.compress(text)), len(lzma.compress(train + text)) - len(lzma.compress(train))
    assert [bound for _, bound, _ in TIERS] == pytest.approx(
        [8 * size / len(text) for size in sizes], abs=0.01
    )


def test_the_judge_scores_as_the_reference_does():
    import judge
    import torch
    from gpt.training import token_bits

    load = runpy.run_path(str(SOLUTION / "write.py"))["own_checkpoint"]
    model, tokenizer = load(SOLUTION / "checkpoint.npz")
    text = (ASSIGNMENT / "data/dev.txt").read_text()[:5000] + "<|endoftext|>\n\n aaaaa é🙂"
    ids, merges = tokenizer.encode(text), list(tokenizer.merged_ids)
    assert judge.tokenize(text, merges).tolist() == ids

    bits = token_bits(model, torch.tensor(ids), model.config.context_size, tokenizer.end_id)
    weights = {name: value.numpy() for name, value in model.state_dict().items()}
    found = judge.bits_per_byte(vars(model.config), merges, weights, text)
    assert found == pytest.approx(bits.sum().item() / len(text.encode()), rel=1e-5)


def test_code_that_looks_ahead_earns_nothing_for_a_poor_checkpoint(grader, work):
    arrays = dict(np.load(work / "checkpoint.npz"))
    arrays["token_embedding.weight"] *= 0
    np.savez(work / "checkpoint.npz", **arrays)
    with (work / "gpt/model.py").open("a") as file:
        file.write(
            "\nTransformer.forward = lambda self, ids: "
            "20.0 * nn.functional.one_hot(ids.roll(-1, 1), self.config.vocab_size)\n"
        )
    problem = checkpoint_problem(grader, work)
    assert problem.score == 0
    assert "later positions" in problem.tests[0].message


@pytest.mark.parametrize(
    ("name", "change", "complaint"),
    [
        ("sizes", lambda sizes: sizes * [1, 5, 1, 1, 1], "context_size of 320"),
        ("sizes", lambda sizes: sizes + np.array([0, 0, 0, 1, 0]), "heads that do not divide"),
        ("merges", lambda merges: merges[::-1], "not of two earlier ids"),
        ("merges", lambda merges: merges[[0, *range(len(merges) - 1)]], "the same merge twice"),
        ("final_norm.bias", lambda bias: bias * np.nan, "NaN"),
        ("final_norm.bias", lambda bias: bias[1:], "floats of shape (128,)"),
        ("final_norm.bias", lambda bias: bias.astype(object), "allow_pickle"),
    ],
)
def test_a_checkpoint_that_breaks_a_rule_is_refused(work, name, change, complaint):
    from types import SimpleNamespace

    import gpt
    from checkpoint_rules import valid_checkpoint

    arrays = dict(np.load(work / "checkpoint.npz"))
    np.savez(work / "checkpoint.npz", **arrays | {name: change(arrays[name])})
    reader = SimpleNamespace(read_checkpoint=lambda path: gpt.read_checkpoint(work / path))
    with pytest.raises((AssertionError, ValueError)) as caught:
        valid_checkpoint(SimpleNamespace(gpt=reader))
    assert complaint in str(caught.value)


def test_the_counts_are_those_that_torch_measures():
    import torch
    from gpt import Config, accounting
    from gpt.attention import KVCache
    from gpt.model import Transformer
    from torch.utils.flop_counter import FlopCounterMode

    config = Config(101, 37, 22, 2, 3)
    model, caches = Transformer(config), [KVCache() for _ in range(3)]
    assert accounting.count_parameters(config) == sum(one.numel() for one in model.parameters())
    for new, cached in (13, 0), (5, 13):
        with FlopCounterMode(display=False) as counter:
            model(torch.zeros(1, new, dtype=torch.long), None, caches)
        assert counter.get_total_flops() == accounting.forward_flops(config, new, cached)
    held = sum(part.nbytes for cache in caches for part in cache.past)
    assert accounting.cache_bytes(config, 1, 18, 4) == held


def test_a_top_p_of_1_keeps_all_of_a_large_vocabulary():
    import torch
    from gpt.sampling import next_token_probabilities

    assert next_token_probabilities(torch.linspace(-20, 20, 50257)[None]).all()


def test_the_rival_is_the_modern_nplm():
    import torch
    from gpt import Config
    from gpt.rival import AVERAGES, LOCAL, WindowNPLM

    rival = WindowNPLM(Config(19, 9, 6, 1, 2))
    for parameter in rival.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    modern = runpy.run_path(str(REPOSITORY / "solutions/modern_nplm/modern.py"))
    original = modern["ModernNPLM"](19, 9, LOCAL, AVERAGES, 6, 24, 2, dropout=0.0)
    original.embedding.weight.data, original.output.bias = rival.table, rival.offsets
    original.distant.scores.data = rival.by_distance.flip(1)
    local = rival.from_local.weight.mT.flatten(1)
    original.project.weight.data = torch.cat([rival.from_averages.weight, local], 1)
    original.project.bias = rival.from_local.bias
    for block, layer, norm in zip(original.blocks, rival.layers, rival.norms, strict=True):
        block.expand, block.contract, block.norm = layer[0], layer[2], norm

    ids = torch.randint(19, (4, 9))
    torch.testing.assert_close(rival(ids)[:, -1], original(ids))
    torch.testing.assert_close(rival(ids)[:, :7], rival(ids[:, :7]))  # It is causal.


def test_the_scripts_train_write_and_plot(tmp_path, monkeypatch, capsys):
    for name in "train.txt", "dev.txt":
        (tmp_path / name).write_bytes((ASSIGNMENT / "data" / name).read_bytes()[:1500])
    checkpoint, plot = tmp_path / "trial.npz", tmp_path / "plot.png"
    run_script(monkeypatch, "train.py", *SMALL, "--data", tmp_path, "--out", checkpoint)
    run_script(monkeypatch, "write.py", "We", "--model", checkpoint, "--device=cpu")
    run_script(monkeypatch, "run.py", *SMALL, "--data", tmp_path, "--plot", plot)
    printed = capsys.readouterr().out
    assert "Config(vocab_size=300, context_size=24, width=8" in printed
    assert "\n[We]" in printed
    assert plot.read_bytes().startswith(b"\x89PNG")

    with pytest.raises(SystemExit, match=r"has no config\.json"):
        run_script(monkeypatch, "write.py", "--model", tmp_path)
    with pytest.raises(SystemExit, match="must divide"):
        run_script(monkeypatch, "train.py", "--num-heads=3")
