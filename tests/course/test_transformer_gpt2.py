"""The transformer assignment's reference, on DistilGPT2, against the `transformers` library."""

import os
import random
import runpy
from pathlib import Path

import pytest

from helpers import REPOSITORY

pytestmark = pytest.mark.slow

MODEL = "distilbert/distilgpt2"
FILES = "config.json", "vocab.json", "merges.txt", "model.safetensors"
SOLUTION = REPOSITORY / "solutions" / "transformer"
TEXTS = [
    "",
    "Hello, world! The quick brown fox jumps over the lazy dog.",
    "I'm sure they'll say it's what we've done. DON'T: she'd won, you're 'in', it\u2019s can't",
    "1234567890 3.14159 $1,000,000 2nd x² ½ Ⅻ ٣٤٥ a1b2 snake_case __init__",
    "naïve café Straße e\u0301 Ελληνικά русский עברית العربية हिन्दी ไทย 日本語のテキスト 한국어",
    "🙂 👩\u200d👩\u200d👧🇳🇿 👍🏽!",
    "  two   three\n\n\n\tfour \r\n \xa0five\u2003\u2003six\x85 \x1c\x1f\0\x7f\u200b\ufeff end   ",
    "<|endoftext|>One.<|endoftext|><|endoftext|> Two <|endoftext|>\n<|endoftext <|endoftext|>",
    "a" * 301 + " " + "=" * 130,
]


def ids_by_library(folder, texts):
    from transformers import GPT2Tokenizer

    return GPT2Tokenizer.from_pretrained(folder)(texts)["input_ids"]


@pytest.fixture(scope="module")
def folder():
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    try:
        paths = [hf_hub_download(MODEL, name) for name in FILES]
    except LocalEntryNotFoundError:
        if "CI" in os.environ:
            raise
        pytest.skip("Hugging Face cannot be reached")
    return str(Path(paths[0]).parent)


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(SOLUTION)
    return runpy.run_path(str(SOLUTION / "write.py"))


def test_the_tokenizer_gives_the_same_ids(script, folder):
    draw = random.Random(0)
    marks = [*sorted(set("".join(TEXTS))), *" " * 20, "'s", "'ll", " the", "<|endoftext|>"]
    jumbles = ["".join(draw.choices(marks, k=40)) for _ in range(300)]
    speeches = (REPOSITORY / "assignments/transformer/data/dev.txt").read_text()[:50_000]
    texts = [*TEXTS, *jumbles, speeches]
    tokenizer = script["gpt2_tokenizer"](MODEL)
    for text, expected in zip(texts, ids_by_library(folder, texts), strict=True):
        assert tokenizer.encode(text) == expected, text
        assert tokenizer.decode(expected) == text


def test_the_model_gives_the_same_logits_and_the_same_greedy_text(script, folder):
    import torch
    from gpt.sampling import generate
    from transformers import GPT2LMHeadModel

    ours = script["gpt2_model"](folder)
    theirs = GPT2LMHeadModel.from_pretrained(folder)
    prompts = ids_by_library(folder, [TEXTS[1], TEXTS[2], TEXTS[5]])
    longest = max(map(len, prompts))
    ids = torch.tensor([[0] * (longest - len(one)) + one for one in prompts])
    mask = torch.tensor([[at >= longest - len(one) for at in range(longest)] for one in prompts])

    expected = theirs.generate(
        ids, attention_mask=mask.long(), max_new_tokens=8, do_sample=False, eos_token_id=None
    )
    assert generate(ours, prompts, 8, temperature=0) == expected[:, longest:].tolist()

    # Logits are near -100, where one step of float32 is 8e-6. Hence its small relative allowance.
    for dtype, atol, rtol in (torch.float32, 1e-4, 1e-6), (torch.float64, 1e-9, 0):
        with torch.no_grad():
            for row, real, one in zip(ours.to(dtype)(ids, mask), mask, prompts, strict=True):
                alone = theirs.to(dtype)(torch.tensor([one])).logits[0]
                torch.testing.assert_close(row[real], alone, atol=atol, rtol=rtol)
