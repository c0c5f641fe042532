"""A workload that has requests is served, as on the command line."""

import json

import pytest

import vdc

SETTINGS = {"machine.sms": 4, "workload.requests.count": 3, "workload.requests.steps": 2}


def test_simulate_gives_what_the_command_line_gives(tiny, command):
    words = [word for key, value in SETTINGS.items() for word in ("--set", f"{key}={value}")]
    result = vdc.simulate(tiny, batch=2, settings=SETTINGS)
    assert result == json.loads(command("sim", str(tiny), "--batch", "2", "--json", *words).stdout)
    assert [row["new_tokens"] for row in result.rows("requests")] == [2, 2, 2]


def test_run_checks_each_request_alone_and_takes_no_tensors(tiny):
    assert vdc.run(tiny, backend="cpu", batch=2, check=True, settings=SETTINGS).check.passed
    with pytest.raises(vdc.InputError, match="single step"):
        vdc.run(tiny, {"tokens": [1]}, backend="cpu", settings=SETTINGS)


def test_prefill_times_a_prompt_up_to_its_first_token():
    model = {"architecture": "llama", "layers": 1, "hidden": 16, "intermediate": 16, "heads": 2}
    model["vocabulary"] = 20
    settings = {"machine.sms": 4}
    ran = vdc.run(model, prefill=21, backend="cpu", check=True, settings=settings)
    simulated = vdc.simulate(model, prefill=21, settings=settings)
    assert ran.check.passed and ran.program_hash == simulated.program_hash
    assert [(chunk.tokens, chunk.padded_tokens) for chunk in simulated.chunks] == [(21, 32)]
    assert 0 < simulated.floor_us < simulated.time_us
    with pytest.raises(vdc.InputError, match="prefill excludes a batch"):
        vdc.simulate(model, prefill=21, batch=2)
    with pytest.raises(vdc.InputError, match="prefill is 0"):
        vdc.simulate(model, prefill=0)
