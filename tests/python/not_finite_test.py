"""A sequence whose logits overflow ends with an error, and the others go on."""

import json

import pytest
import tiny_model

import vdc

PROMPTS = [[ord("x")], [ord("a")]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """After x comes y, and after y a logit that no float holds."""
    weights = tiny_model.weights()
    weights["lm_head.weight"][ord("y"), ord("x")] = 1
    weights["lm_head.weight"][ord("z"), ord("y")] = 3e38
    folder = tiny_model.write(tmp_path_factory.mktemp("overflowing"))
    (folder / "model.safetensors").write_bytes(tiny_model.safetensors(weights))
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return vdc.Model(folder, backend="cpu", batch=2, positions=64, settings={"machine.sms": 4})


def test_one_prompt_raises(model):
    with pytest.raises(vdc.ProgramError, match="step 2.*not finite"):
        model.generate(PROMPTS[0])
    stream = model.stream(PROMPTS[0])
    assert next(stream) == "y"
    with pytest.raises(vdc.ProgramError, match="not finite"):
        next(stream)


def test_the_rest_of_a_batch_goes_on(model, caplog):
    answers = model.generate_batch(PROMPTS, steps=4, logits=True)
    assert [(one.text, one.finish, len(one.logits)) for one in answers] == [
        ("y", "error", 1),
        ("bcab", "steps", 4),
    ]
    assert "sequence 0 failed" in caplog.text


def test_a_submitted_request_ends_without_a_token(model):
    request = model.submit(PROMPTS[0])
    tokens = []
    while not model.idle:
        tokens += model.advance()
    assert tokens == [vdc.NewToken(request, ord("y"), None), vdc.NewToken(request, -1, "error")]


def test_the_command_prints_what_there_is_and_fails(folder, command):
    words = ("generate", folder, "--backend", "cpu", "--set", "machine.sms=4", "--steps", 3)
    done = command(*words, "--tokens", ord("x"), code=1)
    assert done.stdout == "121\n" and "not finite" in done.stderr
    done = command(*words, "--raw", "--prompt", "x", "--prompt", "a", "--json", code=1)
    result = json.loads(done.stdout)
    assert (result["text"], result["finish"]) == (["y", "bca"], ["error", "steps"])
