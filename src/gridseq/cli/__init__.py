"""The command line: it parses, calls the Python API and prints. Heavy imports come later."""

import gc
import re
import sys
from io import TextIOWrapper
from pathlib import Path
from runpy import run_path
from typing import Annotated, NoReturn

import typer

from gridseq import __version__
from gridseq.cli import data, fill, learn, use
from gridseq.core.collector import SELDOM
from gridseq.core.errors import GridseqError

# An input such as "-3 less than 5" is not a row of short options.
TAKES_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
# How torch's allocators, on each system and device, say that they failed.
_NO_MEMORY = re.compile("can't allocate memory|not enough memory|out of memory|bad_alloc")

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(learn.train)
app.command("eval")(use.evaluate)
app.command(context_settings=TAKES_TEXT)(use.predict)
app.command(context_settings=TAKES_TEXT)(use.explain)
app.command()(fill.fill)
app.command()(use.report)
app.command()(learn.compare)
app.command()(learn.benchmark)
app.command()(learn.reproduce)
app.command()(data.generate)
app.command()(data.flatten)
app.command()(data.unflatten)
app.command("list")(data.list_names)


@app.callback(invoke_without_command=True)
def options(
    plugin: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="Run your Python file first, to register tasks, orders or networks.",
        ),
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Learn a rule from small examples, and apply it at sizes never seen.

    \b
    Example:
      gridseq predict builtin:addition 99999999999999999999+1
      gridseq train addition --out runs/add
      gridseq predict runs/add 123456789012345+987654321098765
    """
    if version:
        print(f"gridseq {__version__}")
    for path in plugin or ():
        run_path(str(path))


def main() -> None:
    gc.set_threshold(SELDOM)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # a symbol that a terminal lacks is no crash
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        app(prog_name="gridseq", windows_expand_args=False)  # 12*3 is no pattern of file names
    except GridseqError as error:
        _fail(str(error))
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not _NO_MEMORY.search(str(error)):
            raise
        _fail(
            "out of memory. Use smaller inputs. In training, try --workers 1, or a smaller "
            "--set batch=N or --set tokens=N"
        )


def _fail(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
