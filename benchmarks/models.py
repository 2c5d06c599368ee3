"""Print one Markdown table of the course's reference models beside their baselines.

    python benchmarks/models.py
    python benchmarks/models.py --train FILE --dev FILE --test FILE --vocab-size 10001

Your own files are UTF-8, with one sentence a line and spaces between tokens. With them, only the
language models are run. Neural rows give the mean and the sample deviation over seeds.
"""

from __future__ import annotations

import statistics
from pathlib import Path

import click
import torch
from accuracies import accuracies
from perplexities import DEV, TEST, TRAIN, VOCAB_SIZE, perplexities

from tensormark._grading.grader import DEVICES
from tensormark._support.errors import CourseError
from tensormark._worker.packages import choose_device

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.option("--train", type=_FILE)
@click.option("--dev", type=_FILE)
@click.option("--test", type=_FILE)
@click.option(
    "--vocab-size",
    type=click.IntRange(min=4),
    default=VOCAB_SIZE,
    show_default=True,
    help="Counts <unk>, <s> and </s>.",
)
@click.option("--seeds", type=click.IntRange(min=1), default=5, show_default=True)
@click.option("--device", type=click.Choice(DEVICES), default="auto", show_default=True)
def main(
    train: Path | None,
    dev: Path | None,
    test: Path | None,
    vocab_size: int,
    seeds: int,
    device: str,
) -> None:
    own = [path for path in (train, dev, test) if path]
    if len(own) not in (0, 3):
        raise click.UsageError("Give all of --train, --dev and --test, or none.")
    train, dev, test = own or (TRAIN, DEV, TEST)
    corpus = test.name if own else "State of the Union"
    try:
        device = choose_device(torch, device)
        click.echo("| Data | Model | Held-out result |\n|---|---|---|")
        for model, values in perplexities(train, dev, test, vocab_size, seeds, device):
            click.echo(f"| {corpus} | {model} | perplexity {_spread(values, 2)} |")
    except (CourseError, ValueError) as error:
        raise click.UsageError(str(error)) from error
    for corpus, model, values in () if own else accuracies(seeds, device):
        click.echo(f"| {corpus} | {model} | accuracy {_spread(values, 1)}% |")
    click.echo(f"\nSeeds: {seeds}. Device: {device}. torch {torch.__version__}.")


def _spread(values: list[float], decimals: int) -> str:
    deviation = f" ± {statistics.stdev(values):.{decimals}f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.{decimals}f}{deviation}"


if __name__ == "__main__":
    main()
