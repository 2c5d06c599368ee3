"""The `tensormark` command. Commands only parse and print, and import their work when they run."""

from __future__ import annotations

import atexit
import gc
from typing import Any

import click

from tensormark import __version__
from tensormark._render.terminal import tolerate_any_console
from tensormark._support.errors import CourseError
from tensormark_tools._cli import authoring, classroom
from tensormark_tools._cli.options import FOLDER


class _Failure(click.ClickException):
    exit_code = 2


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        tolerate_any_console()
        gc.set_threshold(20_000)  # Commands make many small objects, and few cycles.
        atexit.register(gc.freeze)  # A last collection would take a tenth of a second.
        try:
            return super().invoke(ctx)
        except CourseError as error:
            raise _Failure(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise _Failure(f"{place}{error.strerror or error}.") from error


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tensormark")
@click.option("--course", type=FOLDER, help="The course's root.  [default: this folder]")
def main(course: object) -> None:
    """Build, audit and grade deep-learning assignments."""


for _command in (*authoring.COMMANDS, *classroom.COMMANDS):
    main.add_command(_command)
