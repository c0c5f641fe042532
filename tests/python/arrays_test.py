"""A graph runs on the user's arrays, and gives what NumPy computes."""

import ctypes

import numpy as np
import pytest

import vdc

RANDOM = np.random.default_rng(0)
# Small whole numbers, so that every type holds them, and their products, exactly.
X = RANDOM.integers(-2, 3, (3, 32)).astype(np.float32)
W = RANDOM.integers(-1, 2, (24, 32)).astype(np.float32)


class Foreign:
    """A tensor that speaks only DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class Bfloat16(Foreign):
    """NumPy exports the bits as unsigned integers, and this changes the DLTensor's type code."""

    def __init__(self, array):
        super().__init__((array.view(np.uint32) >> 16).astype(np.uint16, order="F"))

    def __dlpack__(self, **_):
        capsule = self.array.__dlpack__()
        pointer = ctypes.pythonapi.PyCapsule_GetPointer
        pointer.restype, pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
        type_code_offset, bfloat = 20, 4
        ctypes.c_uint8.from_address(pointer(capsule, b"dltensor") + type_code_offset).value = bfloat
        return capsule


class OnDevice(Foreign):
    """Claims to lie on a GPU, and hands itself over only as a copy for the host."""

    def __dlpack__(self, dl_device=None, **options):
        assert dl_device == (1, 0)
        return super().__dlpack__(**options)

    def __dlpack_device__(self):
        return 2, 0


@pytest.fixture(scope="module")
def program():
    graph = vdc.Graph()
    y = graph.op("linear", graph.tensor("x", (1, 32)), graph.tensor("w", W.shape), name="y")
    graph.output(y, graph.op("argmax", y, name="best"))
    return vdc.compile(graph, batch=len(X), settings={"machine.sms": 4})


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        np.float16,
        np.float64,
        np.asfortranarray,
        lambda array: array.astype(">f4"),
        lambda array: np.repeat(array, 2, axis=1)[:, ::2],
        np.ndarray.tolist,
        Foreign,
        lambda array: Foreign(np.asfortranarray(array)),
        Bfloat16,
        OnDevice,
    ],
)
def test_every_form_of_array_gives_the_product(program, form):
    result = program.run({"x": form(X), "w": form(W)}, backend="cpu", check=True)
    np.testing.assert_array_equal(result.outputs["y"], X @ W.T, strict=True)
    np.testing.assert_array_equal(result.outputs["best"][:, 0], (X @ W.T).argmax(axis=1))
    assert result.check.passed


def test_a_tensor_serves_as_a_key_and_a_program_keeps_the_backend_it_is_given():
    graph = vdc.Graph()
    x = graph.tensor("x", X.shape)
    graph.output(graph.op("add", x, x, name="y"))
    program = vdc.compile(vdc.compile(graph), backend="cpu")
    np.testing.assert_array_equal(program.run({x: X}).outputs["y"], 2 * X)


def test_a_graph_multiplies_by_element_and_maps_an_expression():
    graph = vdc.Graph()
    x, row = graph.tensor("x", (2, 2)), graph.tensor("row", [2])
    graph.output(graph.op("map", x * x, row, expr="max(a - b, 0)", name="y"))
    result = vdc.run(graph, {x: [[1.0, 2.0], [3.0, 4.0]], row: [[2.0, 1.0]]}, backend="cpu")
    np.testing.assert_array_equal(result.outputs["y"], [[0, 3], [7, 15]])


def test_ids_are_integers():
    graph = vdc.Graph()
    ids, table = graph.tensor("ids", [3], "i32"), graph.tensor("table", W.shape)
    graph.output(graph.op("embedding", ids, table, name="rows"))
    result = vdc.run(graph, {"ids": [5, 0, 23], "table": W}, backend="cpu")
    np.testing.assert_array_equal(result.outputs["rows"], W[[5, 0, 23]])
    with pytest.raises(vdc.InputError, match="lack 'ids'"):
        vdc.run(graph, {"table": W}, backend="cpu")


def test_what_the_inputs_lack_is_random_only_on_request(program):
    result = vdc.run(program, {"x": X}, random_rest=True, backend="cpu")
    assert (result.weights, result.random_inputs) == ("random", ["w"])
    result = program.run({"w": W}, random_rest=True, backend="cpu")
    assert (result.weights, result.random_inputs) == ("inputs", ["x"])
    assert program.run(backend="cpu").random_inputs == ["x", "w"]


def test_a_cache_that_is_read_and_not_given_is_reported(caplog):
    graph = vdc.Graph()
    x = graph.tensor("x", (1, 32))
    graph.output(graph.op("attention", x, x, x, head_dim=32, name="y"))
    assert vdc.run(graph, {x: X[:1]}, context=1, backend="cpu").random_inputs == []
    assert not caplog.text
    assert vdc.run(graph, {x: X[:1]}, context=2, backend="cpu").random_inputs == ["y.cache"]
    assert "'y.cache'" in caplog.text


def test_an_activation_may_be_infinite():
    graph = vdc.Graph()
    graph.output(graph.op("argmax", graph.tensor("masked", (1, 3)), name="best"))
    result = vdc.run(graph, {"masked": [[-np.inf, -2.0, -np.inf]]}, backend="cpu")
    assert result.outputs["best"].item() == 1


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"x": X.T}, r"expected \[3, 32\]"),
        ({"x": X[:0]}, r"expected \[3, 32\]"),
        ({"x": X}, "lack 'w'.*random_rest=True"),
        ({}, "lack 'x', 'w'"),
        ({"x": X, "w": np.full(W.shape, np.nan)}, r"'w'.*\[0, 0\] is NaN"),
        ({"xx": X}, "'x'"),
        ({"x": X.astype(np.complex64)}, "real numbers"),
        (X, "a dictionary of arrays"),
        ({0: X}, "an input's key"),
        ({"x": None}, "real numbers"),
        ({"x": [[1.0], [1.0, 2.0]]}, "cannot be read"),
    ],
)
def test_an_array_that_does_not_suit_is_refused(program, inputs, message):
    with pytest.raises(vdc.InputError, match=message):
        program.run(inputs, backend="cpu")


def test_a_repeat_gives_each_pass_its_own_tensors():
    graph = vdc.Graph()
    x = graph.tensor("x", (1, 8))
    doubled = graph.repeat(2, x, lambda h: h + h)
    y = graph.repeat(3, doubled, lambda h: graph.op("linear", h, graph.tensor("w", (8, 8))))
    graph.output(y)
    w = np.stack([factor * np.eye(8) for factor in (2, 3, 5)])
    result = vdc.run(graph, {"x": np.ones((1, 8)), "w": w}, backend="cpu", check=True)
    assert (result.outputs[y.name] == 4 * 30).all()
