"""The GPU that is measured."""

import os
import subprocess
from dataclasses import dataclass

from .cases import BenchmarkError


@dataclass(frozen=True)
class Card:
    name: str
    uuid: str  # Two cards of one name can differ in bandwidth by percents.
    driver: str


def select_card() -> Card:
    """Takes the first visible GPU, and hides the others from processes started from now on."""
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    query = ["--query-gpu=name,uuid,driver_version", "--format=csv,noheader", f"--id={first}"]
    try:
        done = subprocess.run(["nvidia-smi", *query], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise BenchmarkError(f"no usable GPU: {error}") from error
    os.environ["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"  # As nvidia-smi numbers them.
    os.environ["CUDA_VISIBLE_DEVICES"] = first
    return Card(*done.stdout.strip().split(", "))
