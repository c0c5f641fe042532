"""How a measuring command ends."""

import sys
from collections.abc import Callable

from .cases import BenchmarkError


def exit_code(run: Callable[[], bool]) -> int:
    """1 if a measurement failed, and 2 for bad input or no GPU."""
    try:
        return 0 if run() else 1
    except (BenchmarkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
