"""Uses each Python name and keyword that the manual of 0.1.0 shows, as it shows it."""

import json
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import vdc

HERE = Path(__file__).parent
MLP, CHECKPOINT = HERE / "workloads/mlp.yaml", HERE / "checkpoint"
SMALL = {"base": "h100", "sms": 4, "hbm": {"bandwidth": "4.5TB/s"}}
OPTIONS = {
    "machine": SMALL,
    "schedule": {"queue_depth": 4},
    "batch": 2,
    "context": 9,
    "steps": 2,
    "seed": 1,
    "settings": {"schedule.prefetch": False},
}

# What `vdc generate` gave after these prompts, without and with the adapter.
PROMPT, ANSWER, ADAPTED = [3, 6, 7], [5, 1, 4, 15], [3, 3, 3, 3]
GREEDY = {"steps": 4, "ignore_eos": True}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model():
    return vdc.Model(
        CHECKPOINT,
        backend="cpu",
        batch=2,
        positions=64,
        pages=2,
        chunk=4,
        prompt_weights=False,
        adapters=[HERE / "adapter"],
        progress=False,
        machine=SMALL,
        schedule={"queue_depth": 4},
        settings={"schedule.prefetch": False},
    )


def python(*words, stdin=None):
    """Runs Python without a GPU or a network. The hub's cache holds the checkpoint as `a/b`."""
    repository, commit = Path("hub/models--a--b").absolute(), "0" * 40
    shutil.copytree(CHECKPOINT, repository / "snapshots" / commit, dirs_exist_ok=True)
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs/v1").write_text(commit)
    alone = {"HF_HUB_CACHE": "hub", "HF_HUB_OFFLINE": "1", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [sys.executable, *words],
        input=stdin,
        env=os.environ | alone,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_function_takes_the_options_of_a_workload():
    workload = HERE / "workloads/gpt2.yaml"
    program = vdc.compile(workload, backend="cpu", **OPTIONS)
    Path("mine.yaml").write_text(vdc.configuration(workload, **OPTIONS))
    for result in (
        vdc.check(workload, **OPTIONS),
        vdc.simulate(workload, verify=True, **OPTIONS),
        vdc.run(workload, backend="cpu", check=True, trace=None, verify=True, **OPTIONS),
        vdc.simulate("mine.yaml"),
    ):
        assert (result.program_hash, result.sms) == (program.summary.program_hash, 4)
        assert result["steps"] == 2


def test_a_program_is_a_workload_with_methods():
    program = vdc.compile(MLP, machine=SMALL)
    assert isinstance(program, vdc.Program)
    program.save("p.vdc")
    assert Path("p.vdc").read_text() == program.text()
    assert program.check().tiles > 0
    assert program.simulate().time_us == vdc.simulate(program).time_us
    assert program.run(backend="cpu").output_hash == vdc.run("p.vdc", backend="cpu").output_hash


def test_results_are_rows_for_pandas():
    result = vdc.simulate(MLP, machine=SMALL)
    assert pd.DataFrame([result.as_row()])["floor_us"][0] == result.floor_us
    assert result.rows() == result.rows("operators")
    assert "wait_us.dependency" in result.rows("units")[0]
    assert "entries.capacity" in result.rows("queues")[0]
    pair = {"programs": {"a": {"workload": str(MLP)}, "b": {"workload": str(MLP)}}}
    assert [row["name"] for row in vdc.simulate(pair, machine=SMALL).rows("programs")] == ["a", "b"]
    assert "mlp" in [workload.name for workload in vdc.shipped().workloads]


def test_traces_are_written_and_compared():
    trace = vdc.Trace("t.json", report="t.html", sms="0-1")
    result = vdc.simulate(MLP, machine=SMALL, trace=trace)
    both = vdc.compare(HERE / "traces/whole.json", "t.json", report="both.html")
    assert both.candidate.time_us == pytest.approx(result.time_us)
    assert Path("t.html").exists() and Path("both.html").exists()


def test_a_tuned_result_is_a_schedule():
    tuned = vdc.tune(
        MLP, budget=4, time_limit_s=90, jobs=1, measure=0, survey=0, seed=1, machine=SMALL
    )
    tuned.save("tuned.yaml")
    assert Path("tuned.yaml").read_text() == tuned.schedule_text
    assert vdc.simulate(MLP, machine=SMALL, schedule=tuned).program_hash == tuned.program_hash


def test_a_sweep_gives_rows_and_resumes(monkeypatch):
    plan = {"workload": "mlp", "vary": {"machine.sms": [2, 4]}}
    study = vdc.sweep(plan, "study", workload=MLP, jobs=1, batch=2)
    assert list(pd.DataFrame(study.rows())["machine.sms"]) == ["2", "4"]
    monkeypatch.setenv("PATH", "/nonexistent")  # nothing is left to submit
    slurm = vdc.Slurm(shards=2, options=["--time=30"])
    assert vdc.sweep(plan, "study", workload=MLP, slurm=slurm, batch=2).rows() == study.rows()


def test_a_graph_runs_on_arrays():
    graph = vdc.Graph("block")
    x = graph.tensor("x", (1, 256))
    normed = graph.op("rms_norm", x, graph.tensor("scale", [256]), eps=1e-5)
    y = x + graph.op("linear", normed, graph.tensor("w", (256, 256)), name="projected")
    graph.output(y)
    graph.save("block.yaml")

    inputs = {x: np.ones((4, 256)), "scale": [1.0] * 256, "w": np.eye(256, dtype=np.float16)}
    for workload in (graph, "block.yaml"):
        result = vdc.run(workload, inputs, batch=4, backend="cpu", check=True)
        assert result.outputs[y.name].dtype == np.float32
        assert np.array_equal(result.outputs[y.name], np.full((4, 256), 2))


def test_a_model_generates(model):
    answer = model.generate(PROMPT, logits=True, **GREEDY)
    assert isinstance(answer, vdc.Generation)
    assert (answer.tokens, answer.finish, answer.prompt_tokens) == (ANSWER, "steps", PROMPT)
    assert list(answer.logits.argmax(axis=1)) == ANSWER
    assert answer.text.split() == ["think", "assistant", "ten"]
    assert "".join(model.stream(PROMPT, **GREEDY)) == answer.text
    assert model.generate(PROMPT, steps=4).finish == "stop_token"
    assert model.generate(PROMPT, stop=[4], **GREEDY).tokens == ANSWER[:3]
    both = model.generate_batch([PROMPT, PROMPT], adapter=[0, None], **GREEDY)
    assert [one.tokens for one in both] == [ADAPTED, ANSWER]
    assert model.costs.decode_steps > 0
    assert vdc.generate(CHECKPOINT, PROMPT, backend="cpu", **GREEDY).tokens == ANSWER


def test_a_seed_repeats_a_draw(model):
    options = {"temperature": 9.0, "top_k": 12, "top_p": 0.95, "steps": 12, "ignore_eos": True}
    first, again, other = (model.generate(PROMPT, seed=n, **options).tokens for n in (1, 1, 2))
    assert first == again != other


def test_text_goes_through_the_template(model):
    messages = [{"role": "system", "content": "one"}, {"role": "user", "content": "two"}]
    for tokenizer in (model.tokenizer, vdc.Tokenizer(CHECKPOINT)):
        assert tokenizer.render(messages) == "system one user two assistant"
        assert tokenizer.encode("two") == [3, 7, 4]
        assert tokenizer.decode([6, 7]) == "one two"
    assert model.generate("user one two", raw=True, steps=1).prompt_tokens == PROMPT
    thinking = model.generate(messages, chat_options={"enable_thinking": True}, steps=1)
    assert thinking.prompt_tokens == [2, 6, 3, 7, 4, 5]


def test_requests_come_and_go(model):
    first = model.submit(PROMPT, **GREEDY)
    model.cancel(model.submit("one", steps=4))
    heard, returned = [], []
    while not model.idle:
        returned += model.advance(on_token=heard.append)
    assert heard == returned and isinstance(returned[0], vdc.NewToken)
    assert [(new.request, new.token) for new in returned] == [(first, token) for token in ANSWER]
    assert [new.finish for new in returned] == [None, None, None, "steps"]
    assert model.free_pages == 2


def test_errors_have_exit_codes_and_notes_a_logger(caplog):
    with pytest.raises(vdc.ProgramError) as wrong:
        vdc.check(HERE / "programs/race.vdc")
    with pytest.raises(vdc.InputError) as bad:
        vdc.simulate(MLP, settings={"machine.no_such_key": 1})
    assert (wrong.value.exit_code, bad.value.exit_code) == (1, 2)
    assert isinstance(bad.value, ValueError)
    assert all(
        issubclass(e, vdc.Error) for e in (vdc.ProgramError, vdc.InputError, vdc.DeviceError)
    )
    with caplog.at_level(logging.INFO, logger="vdc"):
        vdc.simulate(HERE / "programs/first-fit.vdc")  # of which the verifier warns
    assert "vdc" in [record.name for record in caplog.records]


def test_hub_names_and_the_gpu_are_asked_for():
    script = """if True:
        import vdc
        assert (vdc.download("a/b", revision="v1", weights=False) / "config.json").exists()
        vdc.Model("a/b", revision="v1", backend="cpu")
        try:
            vdc.compile("mlp", backend="gpu").run()
        except vdc.DeviceError as error:
            print(error.exit_code)
    """
    assert python("-c", script) == "3\n"


def test_the_packages_command_takes_text():
    command = "-m vdc generate a/b --revision v1 --backend cpu --steps 4 --ignore-eos --json"
    raw = json.loads(python(*command.split(), "--raw", "--prompt", "-", stdin="user one two"))
    assert (raw["tokens"], raw["text"][0].split()) == ([ANSWER], ["think", "assistant", "ten"])
    chat = "--system one --prompt two --chat-option enable_thinking=true"
    assert json.loads(python(*command.split(), *chat.split()))["prompt_tokens"] == 5
