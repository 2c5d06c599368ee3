"""The command for marking by hand."""

from __future__ import annotations

import getpass
from pathlib import Path

import click

from tensormark_tools._cli.options import FOLDER


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--marker", metavar="NAME", help="Your name on marks.  [default: your user name]")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The port on 127.0.0.1; 0 takes any that is free.  [default: the same each time for DIR]",
)
def mark(folder: Path, marker: str | None, port: int | None) -> None:
    """Finish a class in a browser: mark, settle held grades, and make them final.

    DIR is the --out of grade-class. Every change is saved there at once, and the grades follow.
    """
    from tensormark_tools._marking.serving import serve_marking

    def announce(address: str) -> None:
        click.echo(f"Open {address}\nPress Ctrl-C to stop.")

    click.echo(serve_marking(folder, marker or getpass.getuser(), port, announce))
