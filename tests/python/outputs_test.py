"""No file that a call writes replaces one that its work was read from."""

import pytest

import vdc

GRAPH = """\
tensors: {x: {shape: [1, 64]}, w: {shape: [64, 64]}}
ops: [{out: y, op: linear, in: [x, w]}]
outputs: [y]
"""
SMALL = {"settings": {"machine.sms": 2}}


@pytest.mark.parametrize(
    "write",
    [
        lambda path: vdc.compile(path, **SMALL).save(path),
        lambda path: vdc.compile(path, **SMALL).simulate(trace=vdc.Trace(report=path)),
        lambda path: vdc.simulate(path, trace=path, **SMALL),
        lambda path: vdc.tune(path, budget=2, **SMALL).save(path),
    ],
)
def test_an_output_replaces_no_input(tmp_path, write):
    path = tmp_path / "graph.yaml"
    path.write_text(GRAPH)
    with pytest.raises(vdc.InputError, match="overwrite the input 'graph.yaml'"):
        write(path)
    assert path.read_text() == GRAPH


def test_a_file_that_earlier_work_read_may_be_written_by_other_work(tmp_path):
    path = tmp_path / "program.vdc"
    vdc.compile("gemm", **SMALL).save(path)
    vdc.compile(path)
    other = vdc.compile("mlp", **SMALL)
    other.save(path)
    assert path.read_text() == other.text()
