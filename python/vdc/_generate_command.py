"""`vdc generate` with text: gives the native command token ids, and decodes those that it prints.

Options that are not declared here pass through, so the two commands cannot drift apart.
"""

import argparse
import json
import os
import sys
import tempfile

from . import _core, _native, hub
from ._command_line import CommandLine, Parser, write
from .errors import InputError
from .tokenizer import TextStream, Tokenizer

_PIPE_BYTES = 1 << 20  # more than a pipe holds, so that a read never ends within a token id


def _parser() -> Parser:
    parser = Parser(
        "generate", "Example: vdc generate Qwen/Qwen3-8B --prompt 'Why is the sky blue?'"
    )
    add = parser.add_own
    add(
        "--prompt",
        action="append",
        metavar="TEXT",
        help="Text in and out; '-' reads standard input; repeatable. "
        f"--steps is {_core.text_steps}",
    )
    add("--system", metavar="TEXT", help="A system message before each prompt")
    add("--raw", action="store_true", help="Continue the text, without the chat template")
    add(
        "--chat-option",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="A variable of the chat template, as in enable_thinking=false; repeatable",
    )
    return parser


def _chat_option(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--chat-option: expected KEY=VALUE, found '{text}'")
    try:
        return key, json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        return key, value


def _encode(tokenizer: Tokenizer, text: str, given: argparse.Namespace) -> list[int]:
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    if not text:
        raise InputError("--prompt is empty")
    turns = [{"role": "system", "content": given.system}, {"role": "user", "content": text}]
    return tokenizer.encode(
        text if given.system is None else turns,
        raw=given.raw,
        chat_options=dict(map(_chat_option, given.chat_option)),
    )


def _print_text(source: int, tokenizer: Tokenizer, prompts: list[list[int]]) -> None:
    """Reads a line of ids for each sequence, and prints their text as it comes."""
    sequence, stream = 0, None
    while ids := os.read(source, _PIPE_BYTES).decode():
        text = ""
        for line in ids.splitlines(keepends=True):
            if stream is None:
                stream = TextStream(tokenizer, prompts[sequence % len(prompts)])
                text += "\n" if sequence > 0 else ""
            text += "".join(stream.add(int(word)) for word in line.replace(",", " ").split())
            if line.endswith("\n"):
                text += stream.rest() + "\n"
                sequence, stream = sequence + 1, None
        write(text)


def _print_json(output: bytes, tokenizer: Tokenizer, prompts: list[list[int]]) -> None:
    if not output:
        return
    result = json.loads(output)
    result["text"] = []
    for sequence, tokens in enumerate(result["tokens"]):
        stream = TextStream(tokenizer, prompts[sequence % len(prompts)])
        result["text"].append("".join(map(stream.add, tokens)) + stream.rest())
    write(json.dumps(result, indent=2) + "\n")


def _generate_text(tokenizer: Tokenizer, prompts: list[list[int]], words: list[str]) -> int:
    with tempfile.NamedTemporaryFile("w", prefix="vdc-prompts-") as file:
        file.writelines(",".join(map(str, tokens)) + "\n" for tokens in prompts)
        file.flush()
        with _native.start(["generate", "--tokens-file", file.name, *words]) as process:
            assert process.stdout is not None
            if "--json" in words:
                _print_json(process.stdout.read(), tokenizer, prompts)
            else:
                _print_text(process.stdout.fileno(), tokenizer, prompts)
    return process.returncode


def main(arguments: list[str]) -> int:
    """Returns the exit code, or the negative of the signal that ended the native command."""
    parser = _parser()
    given, words = parser.parse_known_args(arguments)
    line = CommandLine("generate", words)
    if line.asks_for_help:
        write(line.native_help + "\n" + parser.format_help())
        return 0
    if not line.workload:
        parser.error("MODEL is required")
    options = line.options
    if bool(given.prompt) == ("--tokens" in options or "--tokens-file" in options):
        parser.error("expected either --prompt, or --tokens or --tokens-file")
    if not given.prompt and (given.system is not None or given.raw or given.chat_option):
        parser.error("--system, --raw and --chat-option need --prompt")

    model = line.workload
    folder = hub.locate(model, given.revision, weights=line.reads_weights, text=True)
    words = line.with_workload(folder)
    if not given.prompt:
        _native.become(["generate", *words])
    if "--steps" not in options:
        fit = [] if "--fit-steps" in options else ["--fit-steps"]
        words = ["--steps", str(_core.text_steps), *fit, *words]
    tokenizer = Tokenizer(model, revision=hub.commit_of(model, folder))
    prompts = [_encode(tokenizer, text, given) for text in given.prompt]
    return _generate_text(tokenizer, prompts, words)
