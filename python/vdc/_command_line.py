"""Finds the workload among a native command's arguments, so that it may be a hub name.

Which options take a value comes from the command's own help, so the two cannot drift apart.
"""

import argparse
import re
import subprocess
from typing import NoReturn

from . import _native, hub
from ._requests import Path
from .errors import InputError

# As in "  -o,--output DIR". A flag is followed by two spaces, or by what it goes with.
_OPTION_WITH_VALUE = re.compile(
    r"^ +(?:(-\w), *)?(--[\w-]+) (?! |with:|not with:|REQUIRED)", re.MULTILINE
)
_WORKLOAD_ARGUMENT = re.compile(r"\[OPTIONS\] (W|MODEL)\b")
_COMMANDS_THAT_RUN = ("generate", "run")


class Parser(argparse.ArgumentParser):
    """The options that the package adds to a command."""

    def __init__(self, command: str, example: str | None = None) -> None:
        super().__init__(
            f"vdc {command}", argparse.SUPPRESS, epilog=example, add_help=False, allow_abbrev=False
        )
        group = self.add_argument_group("With the Python package, a model may be a hub name")
        self.add_own = group.add_argument
        self.add_own("--revision", help="A branch, tag or commit of that model")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}\nSee '{self.prog} --help'.")


class CommandLine:
    """The words that follow a native command's name."""

    def __init__(self, command: str, words: list[str]) -> None:
        self._command, self._words = command, words
        asked = [_native.PROGRAM, command, "--help"]
        self.native_help = subprocess.run(asked, capture_output=True, encoding="utf-8").stdout
        with_value = {
            name for pair in _OPTION_WITH_VALUE.findall(self.native_help) for name in pair
        }

        # Each value, with the index of the word that it ends. Arguments come under "".
        self.options: dict[str, list[tuple[int, str]]] = {}
        numbered = enumerate(words)
        for index, word in numbered:
            name, equals, value = word.partition("=") if word.startswith("-") else ("", "=", word)
            if not equals and name in with_value:
                index, value = next(numbered, (index, ""))
            self.options.setdefault(name, []).append((index, value))

        key = "" if _WORKLOAD_ARGUMENT.search(self.native_help) else "--workload"
        self.takes_workload = key == "" or key in with_value
        self._place, self.workload = self.options.get(key, [(0, "")])[0]

    @property
    def asks_for_help(self) -> bool:
        return "--help" in self.options or "-h" in self.options

    @property
    def reads_weights(self) -> bool:
        keys = [value.partition("=")[0] for _, value in self.options.get("--set", [])]
        others = "--random-weights" in self.options or "workload.weights" in keys
        return (
            self._command in _COMMANDS_THAT_RUN
            and not others
            and "--print-config" not in self.options
        )

    def with_workload(self, workload: Path) -> list[str]:
        words = list(self._words)
        words[self._place] = words[self._place].removesuffix(self.workload) + str(workload)
        return words


def write(text: str) -> None:
    """To standard output, with nothing left in a buffer that could fail again at exit."""
    try:
        with open(1, "wb", closefd=False) as output:
            output.write(text.encode())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


def pass_on(arguments: list[str]) -> int:
    """Becomes the native command, with a folder for a hub name. Returns only after its help."""
    if not arguments or arguments[0].startswith("-"):
        _native.become(arguments)
    command, parser = arguments[0], Parser(arguments[0])
    given, words = parser.parse_known_args(arguments[1:])
    line = CommandLine(command, words)
    if not line.takes_workload:
        _native.become(arguments)
    if line.asks_for_help:
        write(line.native_help + "\n" + parser.format_help())
        return 0
    if line.workload:
        folder = hub.locate(line.workload, given.revision, weights=line.reads_weights, text=False)
        words = line.with_workload(folder)
    elif given.revision is not None:
        parser.error("--revision needs a hub name")
    _native.become([command, *words])
