"""Trained models by their hub names.

The expected text is transformers' greedy one in FP32, where each of its tokens leads by over 1.
"""

import huggingface_hub
import pytest

import vdc


@pytest.fixture(autouse=True)
def offline():
    """These tests alone may reach the hub."""


def require(name):
    """Asks the hub's own client, so that a fault in vdc's downloading is no reason to skip."""
    try:
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            huggingface_hub.hf_hub_download(name, file)
    except Exception as error:
        pytest.skip(f"{name} cannot be downloaded: {type(error).__name__}")
    return name


def test_a_chat_model_answers_the_readmes_question(command):
    name = require("HuggingFaceTB/SmolLM2-135M-Instruct")
    question = "What is the capital of Italy? Answer in one sentence."
    done = command("generate", name, "--prompt", question, "--backend", "cpu")
    assert done.stdout == "The capital of Italy is Rome.\n"


def test_a_model_without_a_chat_template_continues_the_text():
    name = require("openai-community/gpt2")
    assert vdc.generate(name, "One, two, three,", steps=3, backend="cpu").text == " four, five"
