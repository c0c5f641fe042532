"""Finds a model's folder, on this machine or on the Hugging Face hub."""

from __future__ import annotations

import json
import os
import pathlib
import re
from typing import TYPE_CHECKING

from . import _core
from .errors import InputError

if TYPE_CHECKING:
    from ._requests import Path

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_FILE_ENDINGS = (".json", ".safetensors", ".vdc", ".yaml", ".yml")
_SINGLE_FILE = "model.safetensors"
_INDEX = "model.safetensors.index.json"
_CONFIG_FILES = ["config.json", "*quant*_config.json"]
_TEXT_FILES = [
    "added_tokens.json",
    "additional_chat_templates/*.jinja",
    "chat_template.jinja",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
]


def download(name: str, *, revision: str | None = None, weights: bool = True) -> pathlib.Path:
    """Fetches a model into Hugging Face's cache, and returns its folder there.

    Without `weights`, the folder is enough to simulate the model, or to run it on random values.
    """
    return _download(name, revision, weights, text=True)


def is_hub_name(model: object) -> bool:
    """A file, a folder or a shipped workload of the same name comes first."""
    return (
        isinstance(model, str)
        and _HUB_NAME.fullmatch(model) is not None
        and not model.lower().endswith(_FILE_ENDINGS)
        and not os.path.exists(model)
        and all(model.lower() != one["name"] for one in json.loads(_core.shipped())["workloads"])
    )


def locate(model: Path, revision: str | None = None, *, weights: bool, text: bool) -> Path:
    """Downloads a hub name's config, weights and files for text. Leaves anything else as it is."""
    if is_hub_name(model):
        return _download(str(model), revision, weights, text)
    if revision is not None:
        raise InputError(f"a revision applies only to a hub name, and '{model}' is none")
    return model


def commit_of(model: Path, folder: Path) -> str | None:
    """The revision that leads to the folder that `locate` gave. None unless it is a hub name."""
    return os.path.basename(folder) if is_hub_name(model) else None


def _download(name: str, revision: str | None, weights: bool, text: bool) -> pathlib.Path:
    folder = _snapshot(name, revision, _CONFIG_FILES + (_TEXT_FILES if text else []))
    if weights:
        # A model that cannot be run is refused before its gigabytes are fetched.
        _core.configure_model(_request(folder / "config.json", "workload.weights="), True)
        _download_weights(name, folder)
    return folder


def _download_weights(name: str, folder: pathlib.Path) -> None:
    """A file that the config names comes first, and last an index, which may be stale."""
    named = json.loads((folder / "config.json").read_bytes()).get("transformers_weights")
    choices = [named] if named else [_SINGLE_FILE, _INDEX]
    for choice in choices:
        file = _snapshot(name, folder.name, [choice]) / choice
        if file.exists():
            break
    else:
        raise InputError(f"'{name}' has no {' or '.join(choices)}, which vdc would read")
    if file.suffix != ".json":
        return
    try:
        shards = sorted(set(json.loads(file.read_bytes())["weight_map"].values()))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is no index of shards: {error!r}") from error
    _snapshot(name, folder.name, shards)


def _request(workload: Path, *settings: str) -> _core.Request:
    parsed = [_core.parse_setting(setting) for setting in settings]
    return _core.Request(_core.Purpose.run_on_cpu, workload, None, None, parsed)


def _snapshot(name: str, revision: str | None, files: list[str]) -> pathlib.Path:
    from huggingface_hub import snapshot_download  # slow to import

    try:
        return pathlib.Path(snapshot_download(name, revision=revision, allow_patterns=files))
    except Exception as error:  # its HTTP client, and so the types, vary with its version
        raise InputError(
            f"{_why_not_here(name)}\nIt cannot be downloaded from the hub: {error}"
        ) from error


def _why_not_here(name: str) -> str:
    """A name without an owner is more often a misspelt shipped one, which the library can tell."""
    if "/" not in name:
        try:
            _core.configuration(_request(name))
        except InputError as error:
            return str(error)
    return f"'{name}' is no file or folder here."
