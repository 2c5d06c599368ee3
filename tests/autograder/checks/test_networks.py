"""The tutorial's own code, and the other torch helpers, on right and wrong networks."""

import ast
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from helpers import REPOSITORY, bench, feedback, run, write_files
from tensormark._grading.scoring import grade

pytest.importorskip("torch")

PAGE = (REPOSITORY / "docs/reference/testing-a-network.md").read_text()
CONFIG, SOLUTION, TESTS = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)
PLAIN = Path(__file__).with_name("attention_in_plain_pytest.py").read_text()
MORE_TESTS = """
def test_design(student, rng, layer, x, expect):
    weights = {"qkv.weight": tensor(rng.normal(size=(24, 8)).astype("float32"))}
    layer.load_state_dict(weights, strict=False)
    expect.close(layer.qkv.weight, weights["qkv.weight"])
    assert layer.eval().training == False
    expect.like_reference(layer(x))

def test_loading(student, rng, layer, x, expect, device):
    weights = {"qkv.weight": rng.normal(size=(24, 8))}
    student.torch.load(layer.to(device), weights)
    expect.close(layer.qkv.weight, weights["qkv.weight"].astype("float32"))
    expect.like_reference(layer(tensor(x.astype(float), dtype="float32", device=device)))

def test_parts(student, layer, expect):
    expect.instance(layer, "model.Attention")
    expect.instance(layer.out, ["torch.nn.Conv1d", "torch.nn.Linear"])
    expect.instance(layer.heads, "int")
    wanted = {"qkv.weight": (24, 8), "out.weight": (8, 8), "out.bias": (8,)}
    expect.close(student.torch.shapes(layer), wanted, "shapes")

def test_logits(student, layer, x, expect):
    student.torch.normalize_logits(layer)
    expect.close((2.718281828 ** layer(x)).sum(-1), [[1.0] * 5] * 3, atol=1e-4)
    expect.like_reference(student.torch.gradients(layer, x))

def test_placement(student, x, expect):
    expect.that(student.worker.keep(tensor(x, device="meta")).is_meta, "It is on the CPU.")

def test_graph(student, layer, x, expect):
    student.worker.lazy(layer)(x).square().sum().backward()
    expect.like_reference(layer.out.weight.grad)

def test_independent(layer, x, expect):
    expect.independent(layer, x)
    expect.unchanged_inputs()

def test_device(layer, x, expect):
    layer(x)
    expect.stays_on_device(layer, x)

def test_frozen(student, layer, x, expect):
    optimiser = student.model.Momentum([layer.out.weight, layer.out.bias], 0.1, 0.9)
    student.torch.gradients(layer, x)
    before = student.worker.snapshot(layer.out.weight)
    with expect.frozen(layer.qkv):
        layer(x)
        optimiser.step()
    expect.differs(before, layer.out.weight)
"""
QKV = "        self.qkv = nn.Linear(width, 3 * width, bias=False)\n"
OUT = "        self.out = nn.Linear(width, width)\n"


@pytest.fixture(scope="module")
def attention(tmp_path_factory):
    files = {
        "assignments/attention/assignment.toml": CONFIG,
        "assignments/attention/README.md": "# Attention",
        "assignments/attention/tests/test_attention.py": TESTS + MORE_TESTS,
        "solutions/attention/model.py": SOLUTION,
    }
    with bench("attention", write_files(tmp_path_factory.mktemp("course"), files)) as opened:
        yield opened


@pytest.fixture
def graded(attention, tmp_path):
    def graded(old, new, test=""):
        assert old in SOLUTION
        (tmp_path / "model.py").write_text(SOLUTION.replace(old, new))
        cases = [case for case in attention.key.cases if f"::test_{test}" in case.id]
        return grade(attention.grader, replace(attention.key, cases=cases), tmp_path)

    return graded


STYLES = {
    "another order": (QKV + OUT, OUT + "        torch.rand(3)\n" + QKV),
    "also in a list": (OUT, OUT + "        self.all = nn.ModuleList([self.qkv, self.out])\n"),
    "first in a list": (
        QKV + OUT,
        "        self.a = nn.ModuleList([nn.Linear(8, 8), nn.Linear(8, 24, bias=False)])\n"
        "        self.out, self.qkv = self.a\n",
    ),
    "mask as a buffer": (OUT, OUT + "        self.register_buffer('mask', torch.ones(9, 9))\n"),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.slow
def test_right_networks_in_other_styles_get_full_marks(graded, style):
    report = graded(*STYLES[style])
    assert (report.status, report.score) == ("graded", 10), feedback(report)


@pytest.mark.parametrize(
    ("old", "new", "test", "told"),
    [
        ("width % heads", "False", "sizes", "Attention should have raised ValueError, but"),
        ("self.qkv", "self.kqv", "sizes", "Attention has no attribute qkv."),
        ("3 * width", "6 * width", "sizes", "Attention.qkv.weight has shape (48, 8)"),
        ("self.qkv", "self.kqv", "loading", "Attention has no parameter qkv.weight, only ['kqv."),
        ("3 * width", "6 * width", "loading", "Attention.qkv.weight has shape (48, 8), but"),
        ("nn.Linear(width, width)", "nn.Identity()", "parts", "out is of class Identity, but"),
        (
            OUT,
            OUT + "        self.out.bias.requires_grad_(False)\n",
            "parts",
            "It lacks 'out.bias'",
        ),
        (" ** 0.5", "", "values", "The result of Attention.forward is wrong"),
        ("k.mT", "k.mT.detach()", "gradients", "['qkv.weight'] of the gradient of Attention.for"),
        ("flatten(2))", "flatten(2)).detach()", "gradients", "No gradient can flow back"),
        ("return self.out", "self.out", "gradients", "is None, but should be a float tensor"),
        ("triu(1)", "triu(2)", "causality", "at position 0 changes when only later positions"),
        (".mul_(self.beta)", ".zero_()", "optimiser", "is wrong in"),
        ("list(parameters)", "[p.clone() for p in parameters]", "optimiser", "TypeError"),
        ("self.qkv(x)", "self.qkv(x - x.mean(0))", "independent", "for example 0 changes"),
        ("self.qkv(x)", "self.qkv(x.mul_(2))", "independent", "forward changed its argument x."),
        (", device=x.device", "", "device", "`masked_fill` gets a tensor that stays on the CPU"),
        (
            "        q, k",
            "        self.qkv.weight.data *= 2\n        q, k",
            "frozen",
            "should stay",
        ),
    ],
)
def test_a_wrong_network_is_told_why(graded, old, new, test, told):
    report = graded(old, new, test)
    assert (report.status, report.score) == ("graded", 0)
    assert told in feedback(report)


def test_log_probabilities_will_do_for_normalized_logits(graded):
    report = graded("flatten(2))", "flatten(2)).log_softmax(-1)", "logits")
    assert report.score == report.max_score > 0, feedback(report)


def test_code_that_looks_at_its_numbers_is_not_blamed_for_the_stand_in_gpu(graded):
    report = graded("        q, k", "        assert x.isfinite().all()\n        q, k", "device")
    assert report.score == report.max_score


@pytest.mark.slow
def test_the_tutorial_needs_no_more_lines_than_plain_pytest(tmp_path):
    write_files(tmp_path, {"model.py": SOLUTION, "test_plain.py": PLAIN})
    result = run(
        sys.executable,
        "-m",
        "pytest",
        "-q",
        cwd=tmp_path,
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    )
    assert "5 passed" in result.stdout

    def names(source):
        return [node.name for node in ast.parse(source).body if "test_" in ast.dump(node)[:30]]

    def lines(source):
        return sum(bool(line.strip()) for line in source.splitlines())

    assert names(TESTS) == names(PLAIN) != []
    assert lines(TESTS) <= lines(PLAIN)
