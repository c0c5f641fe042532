"""Generates text with a checkpoint."""

from __future__ import annotations

import os
import queue
import reprlib
import threading
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, cast

from . import _core, _notes, _requests, hub
from ._requests import Backend, Path, Source, TargetOptions, real, require, whole
from .errors import InputError, ProgramError
from .results import Result, parse
from .tokenizer import Messages, TextStream, Tokenizer

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

Prompt: TypeAlias = str | Messages | Sequence[int]
"""Text, a conversation, or token ids."""

Finish: TypeAlias = Literal["stop_token", "steps", "error"]
"""An "error" is a step whose logits are not finite. It gives no token."""


class Decoding(TypedDict, total=False):
    """The options of `vdc generate`, under their names there."""

    steps: int | None
    temperature: float | None
    top_k: int
    top_p: float
    seed: int | None
    stop: Sequence[int]
    ignore_eos: bool
    logits: bool
    adapter: int | Sequence[int | None] | None
    raw: bool
    chat_options: Mapping[str, object] | None


@dataclass(frozen=True)
class Generation:
    """What a prompt gave. `print` shows its text."""

    text: str
    """Empty if the model has no tokenizer."""
    tokens: list[int]
    finish: Finish | Literal["interrupted"]
    prompt_tokens: list[int] = field(repr=False)
    logits: NDArray[Any] | None = field(repr=False, compare=False)
    """If they were asked for, a row for each token."""
    seed: int | None = None
    """That of its draws, which gives them again. None if it is greedy."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class NewToken:
    """One token of a request that `Model.submit` took."""

    request: int
    token: int
    """-1 if the request ends with an error."""
    finish: Finish | None
    """None unless it is the request's last."""


class Model:
    """A folder's or a hub name's checkpoint, loaded once for any number of prompts.

    It decodes `batch` sequences at once, each of at most `positions` tokens with its prompt, in a
    cache of `pages` pages (0 for enough). With `chunk`, so many tokens of a prompt share each step
    with decoding. `prompt_weights` has no effect: there is one copy of the weights.
    `adapters` are PEFT folders, among which a prompt chooses by the option `adapter`.
    Calls from several threads take turns. By default, progress shows if standard error is a
    terminal.
    """

    def __init__(
        self,
        model: Path,
        *,
        backend: Backend = "gpu",
        batch: int = 1,
        positions: int = _core.default_positions,
        pages: int = 0,
        chunk: int = 0,
        prompt_weights: bool = True,
        adapters: Sequence[Path] = (),
        revision: str | None = None,
        progress: bool | None = None,
        **options: Unpack[TargetOptions],
    ) -> None:
        from tqdm.auto import tqdm

        _requests.refuse_unknown(options, TargetOptions)
        purpose = _requests.purpose_of(backend)
        room = _core.GeneratorCapacity(
            whole("batch", batch, 1),
            whole("positions", positions, 1),
            whole("pages", pages),
            whole("chunk", chunk),
        )
        folder = hub.locate(model, revision, weights=True, text=True)
        if isinstance(adapters, str | os.PathLike):
            raise InputError("expected a list of adapters, not one path")
        if adapters:
            folders = _requests.to_json([os.fspath(adapter) for adapter in adapters])
            options["settings"] = {
                "workload.adapters.folders": folders,
                **_requests.settings_in(options),
            }
        with _requests.request(purpose, folder, options) as request:
            self._setup = _core.configure_model(request, False)
        self.tokenizer = Tokenizer(model, revision=hub.commit_of(model, folder))

        hidden = None if progress is None else not progress
        with tqdm(desc="Loading weights", unit="B", unit_scale=True, disable=hidden) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            self._generator = _core.open_generator(self._setup, room, show)
        self._turn = threading.RLock()
        self._unreturned: list[tuple[int, int, Finish | None]] = []  # outlasts an interrupted call
        self._heard = 0  # of those, by `on_token`
        self._advancing = False
        self.costs = Result()
        """The times of `vdc generate --json`, over all prompts so far."""

    def generate(self, prompt: Prompt, **options: Unpack[Decoding]) -> Generation:
        """Answers or continues a prompt, with at most `steps` tokens. Greedy by default.

        Raises ProgramError if the logits stop being finite.
        """
        return self._generate([prompt], options, _raise_failure)[0]

    def generate_batch(
        self, prompts: Sequence[Prompt], **options: Unpack[Decoding]
    ) -> list[Generation]:
        """The same for several prompts. Prompt n draws with the seed plus n.

        One whose logits stop being finite has the finish "error", and the others go on.
        """
        if isinstance(prompts, str):
            raise InputError("expected a list of prompts, not one text")
        return self._generate(prompts, options, lambda why: _notes.note(f"warning: {why}"))

    def stream(self, prompt: Prompt, **options: Unpack[Decoding]) -> Generator[str, None, None]:
        """Yields the text as it comes. Closing the iterator ends the decoding."""
        pieces: queue.SimpleQueue[str | BaseException | None] = queue.SimpleQueue()
        closed = threading.Event()

        def pass_on(text: str) -> bool:
            if text:
                pieces.put(text)
            return not closed.is_set() and threading.main_thread().is_alive()

        # A thread of its own keeps one launch going while the caller takes the pieces.
        def decode() -> None:
            try:
                self.tokenizer.decode([])  # fails if there is no tokenizer
                self._generate([prompt], options, _raise_failure, pass_on)
                pieces.put(None)
            except BaseException as error:
                pieces.put(error)

        decoder = threading.Thread(target=decode, name="vdc stream")
        decoder.start()
        try:
            while (piece := pieces.get()) is not None:
                if isinstance(piece, BaseException):
                    raise piece
                yield piece
        finally:
            closed.set()
            decoder.join()

    def submit(self, prompt: Prompt, **options: Unpack[Decoding]) -> int:
        """Queues a request, and returns its number. It joins as soon as a slot and pages are free.

        Raises InputError if it could never fit. `advance` then gives its tokens.
        """
        _requests.refuse_unknown(options, Decoding)
        if options.get("logits"):
            raise InputError("logits are only for generate and generate_batch")
        tokens = _tokens_of(prompt, self.tokenizer, options)
        decoding = _decoding_of(options)
        with self._turn:
            return self._generator.submit(self._setup, tokens, decoding)

    def advance(self, on_token: Callable[[NewToken], bool | None] | None = None) -> list[NewToken]:
        """Makes one launch for the submitted requests, and returns the tokens that it gave.

        It ends when a request does or one can join, after 64 steps, or once `on_token` has returned
        False. That hears each token as it comes, and may submit and cancel. If an exception ends
        the call, the next one returns its tokens, and tells of those that were not yet heard.
        """

        def tell() -> bool:
            wanted = True
            while on_token is not None and self._heard < len(self._unreturned):
                token = NewToken(*self._unreturned[self._heard])
                self._heard += 1
                answer = on_token(token)
                wanted = wanted and (answer is None or bool(answer))
            return wanted

        with self._turn:
            if self._advancing:
                raise InputError("on_token cannot advance the model that calls it")
            try:
                self._advancing = True
                if self._unreturned:
                    tell()
                else:
                    self._generator.advance(self._unreturned, tell)
            finally:
                self._advancing = False
            tokens = [NewToken(*token) for token in self._unreturned]
            self._unreturned, self._heard = [], 0
            return tokens

    def cancel(self, request: int) -> None:
        """Forgets a request, if it has not finished, and frees its slot and its pages."""
        with self._turn:
            self._generator.cancel(whole("request", request, 0))

    @property
    def idle(self) -> bool:
        """Whether every submitted request has finished, and `advance` has returned its tokens."""
        with self._turn:
            return self._generator.idle() and not self._unreturned

    @property
    def free_pages(self) -> int:
        """The pages of the cache, 64 positions each, that no request holds."""
        with self._turn:
            return self._generator.free_pages()

    def _generate(
        self,
        prompts: Sequence[Prompt],
        options: Decoding,
        on_failure: Callable[[str], None],
        on_text: Callable[[str], bool] = lambda _: True,
    ) -> list[Generation]:
        from . import _arrays  # NumPy is slow to import

        _requests.refuse_unknown(options, Decoding)
        tokens = [_tokens_of(prompt, self.tokenizer, options) for prompt in prompts]
        decoding = _decoding_of(options)
        streams = [TextStream(self.tokenizer, ids) for ids in tokens if self.tokenizer.exists]
        texts = [""] * len(tokens)

        def take(sequence: int, token: int) -> bool:
            piece = streams[sequence].add(token) if streams else ""
            texts[sequence] += piece
            return on_text(piece)

        with self._turn:
            text, arrays = self._generator.generate(self._setup, tokens, decoding, take)
            result = parse(text)
            new_tokens, finishes = result.pop("tokens"), result.pop("finish")
            seed, failure = result.pop("seed"), result.pop("error", None)
            self.costs = result
        for sequence, stream in enumerate(streams):
            texts[sequence] += stream.rest()
            on_text(stream.rest())
        if failure is not None:
            on_failure(failure)
        named = _arrays.from_library(arrays) if options.get("logits") else {}
        return [
            Generation(
                texts[n],
                new_tokens[n],
                finishes[n],
                tokens[n],
                named.get(f"logits.{n}"),
                None if seed is None else seed + n,
            )
            for n in range(len(tokens))
        ]


def generate(
    model: Path,
    prompt: Prompt,
    *,
    backend: Backend = "gpu",
    adapters: Sequence[Path] = (),
    revision: str | None = None,
    progress: bool | None = None,
    machine: Source | None = None,
    schedule: Source | None = None,
    settings: Mapping[str, object] | None = None,
    **options: Unpack[Decoding],
) -> Generation:
    """Loads a model with just the room that one prompt needs, and calls `Model.generate`."""
    _requests.refuse_unknown(options, Decoding)
    tokenizer = Tokenizer(model, revision=revision)
    tokens = _tokens_of(prompt, tokenizer, options)
    positions = len(tokens) + (_decoding_of(options).steps or _core.text_steps)
    loaded = Model(
        model,
        revision=hub.commit_of(model, tokenizer.folder),
        backend=backend,
        positions=positions,
        adapters=adapters,
        progress=progress,
        machine=machine,
        schedule=schedule,
        settings=settings,
    )
    loaded.tokenizer = tokenizer  # which has read its files by now
    return loaded.generate(tokens, **options)


def _raise_failure(why: str) -> None:
    raise ProgramError(why)


def _decoding_of(options: Decoding) -> _core.Decoding:
    """Only checks their types. The library decides what is left open."""
    decoding = _core.Decoding()
    if (steps := options.get("steps")) is not None:
        decoding.steps = whole("steps", steps, 1)
    if (temperature := options.get("temperature")) is not None:
        decoding.temperature = real("temperature", temperature)
    decoding.top_k = whole("top_k", options.get("top_k", decoding.top_k))
    decoding.top_p = real("top_p", options.get("top_p", decoding.top_p))
    if (seed := options.get("seed")) is not None:
        decoding.seed = whole("seed", seed, 0, _core.largest_seed)
    require("stop", options.get("stop", ()), Iterable, "a list of token ids")
    decoding.stop = [whole("a stop token", token) for token in options.get("stop", ())]
    decoding.ignore_eos = bool(options.get("ignore_eos"))
    decoding.logits = bool(options.get("logits"))
    given = options.get("adapter")
    adapters = (given or [None]) if isinstance(given, Sequence) else [given]
    decoding.adapters = [
        _core.no_adapter if one is None else whole("adapter", one) for one in adapters
    ]
    return decoding


def _tokens_of(prompt: Prompt, tokenizer: Tokenizer, options: Decoding) -> list[int]:
    if isinstance(prompt, bytes | Mapping) or not isinstance(prompt, Sized):
        raise InputError(
            f"a prompt is {reprlib.repr(prompt)}; expected text, or a list of messages or token ids"
        )
    if isinstance(prompt, str) or (len(prompt) > 0 and all(isinstance(m, Mapping) for m in prompt)):
        return tokenizer.encode(
            cast(str | Messages, prompt),
            raw=options.get("raw", False),
            chat_options=options.get("chat_options"),
        )
    return [whole("a token id", token) for token in cast(Sequence[int], prompt)]
