"""nplm's mistakes are named by what they compute, whatever style they are written in."""

import pytest

from helpers import bench, named_mistakes

pytestmark = pytest.mark.slow

# Every fourth mistake in alphabetical order, nameable or not, made anew by editing an alternative:
# the alternative, its file, and pairs of old and new text.
RESTYLED = {
    "examples_change_sentences": (
        "whole_files",
        "vocab.py",
        ('chain(sentence, [RESERVED["</s>"]])', "sentence.__iadd__([2])"),
    ),
    "examples_no_end": ("plain_python", "vocab.py", ("range(len(ids) + 1)", "range(len(ids))")),
    "examples_target_in_context": ("dense_tensors", "vocab.py", ("grams[:, :-1]", "grams[:, 1:]")),
    "generate_keeps_end": ("numpy_first", "nplm.py", ("[context_size:-1]", "[context_size:]")),
    "generate_reseeds": ("plain_python", "nplm.py", ("words = []", "words = []; random.seed(1)")),
    "model_context_reversed": (
        "dense_tensors",
        "nplm.py",
        ("in contexts.T]", "in reversed(contexts.T)]"),
    ),
    "model_interleaves": (
        "functional",
        "nplm.py",
        ("bce,hce->bh", "bce,hec->bh"),
        ("(hidden_size, context_size, embedding_size)", "(hidden_size, -1, context_size)"),
    ),
    "model_relu": ("data_loaders", "nplm.py", ("nn.Tanh()", "nn.ReLU()")),
    "ngram_counts_once": ("dense_tensors", "ngram.py", ("accumulate=True", "accumulate=False")),
    "ngram_keys_collide": (
        "plain_python",
        "ngram.py",
        ("str(contexts[i].tolist())", "str(contexts[i].tolist()).replace(', ', '')"),
        ("map(str, contexts.tolist())", "[str(c).replace(', ', '') for c in contexts.tolist()]"),
    ),
    "ngram_shared_counts": (
        "plain_python",
        "ngram.py",
        ("k: float)", "k: float, grams={}, totals={})"),
        ("k, {}, {}", "k, grams, totals"),
    ),
    "perplexity_mean_of_batch_losses": (
        "data_loaders",
        "nplm.py",
        (" * y.numel()", ""),
        ("count += y.numel()", "count += 1"),
    ),
    "perplexity_raw_logits": ("numpy_first", "nplm.py", ("np.logaddexp.reduce(z, axis=1) ", "")),
    "seed_forgets_random": ("whole_files", "util.py", (", random.seed)", ")")),
    "stopping_compares_with_previous": (
        "functional",
        "train.py",
        ("self.left -= 1", "self.left -= 1; self.best = dev_loss"),
    ),
    "stopping_saves_latest": ("plain_python", "train.py", ("if age == 0:", "if age >= 0:")),
    "train_clips": (
        "numpy_first",
        "train.py",
        ("optimizer.step()", "nn.utils.clip_grad_norm_(model.parameters(), 1); optimizer.step()"),
    ),
    "train_lr_ignored": ("functional", "train.py", (", lr=lr)", ", lr=0.01)")),
    "train_no_shuffle": ("data_loaders", "train.py", (", shuffle=True", "")),
    "train_sgd": ("whole_files", "train.py", ("optim.Adagrad", "optim.SGD")),
    "train_weight_decay": ("plain_python", "train.py", ("lr=lr)", "lr=lr, weight_decay=1e-4)")),
    "vocab_decode_drops_specials": (
        "whole_files",
        "vocab.py",
        ("for number in numbers]", "for number in numbers if number not in RESERVED.values()]"),
    ),
    "vocab_min_count_ignored": ("numpy_first", "vocab.py", (">= min_count", ">= 1")),
    "vocab_specials_as_words": ("numpy_first", "vocab.py", (" if t not in SPECIALS", "")),
}
PROBLEM_BY_PREFIX = {"vocab": "vocabulary"}


@pytest.fixture(scope="module")
def nplm():
    with bench("nplm") as warm:
        yield warm


def diagnose(nplm, mistake):
    """Return the mistakes named for a restyled one, from the public tests of its problem."""
    alternative, file, *edits = RESTYLED[mistake]
    sources = dict(nplm.alternative(alternative))
    for old, new in edits:
        assert sources[file].count(old) == 1, f"{alternative}'s {file} should hold {old!r} once"
        sources[file] = sources[file].replace(old, new)
    prefix = mistake.partition("_")[0]
    report = nplm.grade(sources, public_only=True, problems=[PROBLEM_BY_PREFIX.get(prefix, prefix)])
    assert report.status == "graded" and not report.notes
    return named_mistakes(report)


def test_restyled_mistakes_are_listed_ones(nplm):
    assert RESTYLED.keys() <= {mistake.name for mistake in nplm.source.mistakes()}


def test_three_in_four_are_named_and_none_wrongly(nplm):
    named = {mistake: diagnose(nplm, mistake) for mistake in RESTYLED}
    assert {mistake: names for mistake, names in named.items() if names - {mistake}} == {}
    unnamed = [mistake for mistake, names in named.items() if not names]
    assert len(unnamed) <= len(RESTYLED) / 4, unnamed
