"""Load GPT-2 into your own tokenizer and model, and let it write. Or load a checkpoint of yours."""

import argparse
import json
import sys
from pathlib import Path

import torch
from gpt import Config, cli, read_checkpoint
from gpt.bpe import Tokenizer
from gpt.model import Transformer
from gpt.pretrained import load_gpt2
from safetensors.torch import load_file

PROMPTS = ["The best way to learn how a language model works is", "Tonight, I ask the Congress"]


def find(source: str, name: str) -> Path:
    """Return a file of a folder, or of a model on Hugging Face, which is downloaded once."""
    if not Path(source).is_dir():
        from huggingface_hub import hf_hub_download  # Only a download needs it.

        return Path(hf_hub_download(source, name))
    if not Path(source, name).is_file():
        raise FileNotFoundError(f"the folder has no {name}")
    return Path(source, name)


def gpt2_tokenizer(source: str) -> Tokenizer:
    ids = json.loads(find(source, "vocab.json").read_bytes())
    _header, *lines = find(source, "merges.txt").read_text(encoding="utf-8").splitlines()
    merges = [(ids[first], ids[second]) for first, second in map(str.split, lines)]
    # GPT-2's first ids are the bytes that are visible in Latin-1. The others follow.
    visible = bytes([*range(33, 127), *range(161, 173), *range(174, 256)])
    return Tokenizer(merges, visible + bytes(byte for byte in range(256) if byte not in visible))


def gpt2_model(source: str) -> Transformer:
    settings = json.loads(find(source, "config.json").read_bytes())
    if settings.get("model_type") != "gpt2":
        raise ValueError("its config.json is not a GPT-2's")
    tensors = load_file(find(source, "model.safetensors"))
    return load_gpt2({name: one.float() for name, one in tensors.items()}, settings["n_head"])


def own_checkpoint(path: str) -> tuple[Transformer, Tokenizer]:
    arrays = read_checkpoint(path)
    if not {"sizes", "merges"} <= arrays.keys():
        raise ValueError("train.py did not write it")
    model = Transformer(Config(*arrays["sizes"].tolist()))
    for name, one in model.named_parameters():
        one.detach().copy_(torch.from_numpy(arrays[name]))
    return model, Tokenizer(list(map(tuple, arrays["merges"].tolist())))


def main(args: argparse.Namespace) -> None:
    try:
        if args.model.endswith(".npz"):
            model, tokenizer = own_checkpoint(args.model)
        else:
            model, tokenizer = gpt2_model(args.model), gpt2_tokenizer(args.model)
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot load {args.model}: {error}")
    print(model.config)
    torch.manual_seed(args.seed)  # Building the model drew numbers too.
    sampling = args.temperature, args.top_p
    cli.show_samples(model.to(args.device), tokenizer, args.prompts, args.tokens, *sampling)


if __name__ == "__main__":
    parser = cli.new_parser(__doc__)
    add = parser.add_argument
    add("prompts", nargs="*", default=PROMPTS, help="texts to go on from")
    add("--model", default="distilbert/distilgpt2", help="on Hugging Face, a folder, or an .npz")
    add("--tokens", type=cli.number(int, 1), default=60, help="the most to write")
    add("--temperature", type=cli.number(float, 0), default=0.8, help="0 is greedy")
    add("--top-p", type=cli.number(float, 1e-6, 1), default=0.9, help="1 keeps every token")
    cli.launch(parser, main)
