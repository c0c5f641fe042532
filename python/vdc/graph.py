"""Builds a graph file's contents. The compiler checks them, as it does a file's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _core, _requests
from .errors import InputError


@dataclass(frozen=True)
class Value:
    """A tensor of a graph, or an operator's result. `a + b` and `a * b` work by element."""

    graph: Graph = field(repr=False)
    name: str

    def __add__(self, other: Value) -> Value:
        return self.graph.op("add", self, other)

    def __mul__(self, other: Value) -> Value:
        return self.graph.op("mul", self, other)


class Graph(_requests.Document):
    """A workload made of operators. docs/formats.md lists them, with their keys.

    >>> graph = Graph("projection")
    >>> x, w = graph.tensor("x", (1, 256)), graph.tensor("w", (512, 256))
    >>> graph.output(graph.op("linear", x, w, name="y"))
    """

    def __init__(self, name: str = "graph") -> None:
        self.name = name
        self._tensors: dict[str, dict[str, Any]] = {}
        self._operators: list[dict[str, Any]] = []
        self._taken: set[str] = set()
        self._outputs: list[str] = []

    def tensor(self, name: str, shape: Sequence[int], dtype: str | None = None) -> Value:
        """Declares an input or a weight: "bf16" by default, "f32", or for ids "i32"."""
        self._refuse_taken(name)
        _requests.require("shape", shape, Iterable, "a list of sizes")
        _requests.require("dtype", dtype, str | None, "'bf16', 'f32' or 'i32'")
        self._tensors[name] = {"shape": list(shape)} | ({"dtype": dtype} if dtype else {})
        self._taken.add(name)
        return Value(self, name)

    def op(self, operator: str, *inputs: Value, name: str | None = None, **keys: Any) -> Value:
        """Applies an operator, as in `graph.op("rms_norm", x, weight, eps=1e-5)`.

        Schedules and results know it by `name`, which by default is the operator's, numbered.
        """
        if name is None:
            name = self._free_name(operator)
        self._refuse_taken(name)
        self._operators.append({"out": name, "op": operator, "in": self._names(inputs), **keys})
        self._taken.add(name)
        return Value(self, name)

    def repeat(self, count: int, x: Value, layer: Callable[[Value], Value]) -> Value:
        """Applies `layer` to `x`, and then to its own result, `count` times in all.

        `layer` is called once. Each pass has its own copy of the tensors that it declares.
        """
        if not callable(layer):
            raise InputError(f"expected layer to be a function of one value, not {layer!r}")
        (initial,) = self._names([x])
        outer, taken = (self._tensors, self._operators), set(self._taken)
        self._tensors, self._operators = {}, []
        try:
            (result,) = self._names([layer(x)])
            body = {"tensors": self._tensors, "ops": self._operators}
        except BaseException:
            self._taken = taken
            raise
        finally:
            self._tensors, self._operators = outer
        self._operators.append({"repeat": count, "in": initial, "out": result, **body})
        return Value(self, result)

    def output(self, *values: Value) -> None:
        """Marks results as outputs. What no output needs is dropped."""
        self._outputs += self._names(values)

    def save(self, path: _requests.Path) -> None:
        """Writes a workload file that every command takes."""
        _core.write_file(path, self.text())

    def text(self) -> str:
        """The workload file, with a line for each tensor and operator."""
        quote = _requests.to_json
        lines = ["format: 1", f"name: {quote(self.name)}", "tensors:"]
        lines += [f"  {quote(name)}: {quote(keys)}" for name, keys in self._tensors.items()]
        lines += ["ops:", *(f"  - {quote(keys)}" for keys in self._operators)]
        return "\n".join([*lines, f"outputs: {quote(self._outputs)}", ""])

    def _refuse_taken(self, name: str) -> None:
        if name in self._taken:
            raise InputError(f"the graph '{self.name}' already has a value named '{name}'")

    def _free_name(self, operator: str) -> str:
        number = 0
        while f"{operator}_{number}" in self._taken:
            number += 1
        return f"{operator}_{number}"

    def _names(self, values: Sequence[Value]) -> list[str]:
        for value in values:
            if not isinstance(value, Value) or value.graph is not self:
                raise InputError(f"expected a value of the graph '{self.name}', not {value!r}")
        return [value.name for value in values]
