"""A model's tokenizer files mean what they mean to transformers."""

import json

import pytest
import tiny_model
from tiny_model import ASSISTANT, START, USER

import vdc

HI = [{"role": "user", "content": "Hi"}]
TOOLS = {"tools": [{"type": "function", "function": {"name": "add"}}]}
TOOL_TEMPLATE = "{{ tools[0].function.name }}:{{ messages[0].content }}"
PARTS = [{"type": "text", "text": "H"}, {"type": "text", "text": "i"}]


@pytest.fixture
def folder(tmp_path):
    return tiny_model.write(tmp_path)


def tokenizer_with(folder, **settings):
    tiny_model.update(folder / "tokenizer_config.json", **settings)
    return vdc.Tokenizer(folder)


def test_tools_choose_the_template_named_tool_use(folder):
    named = {"default": "plain", "tool_use": TOOL_TEMPLATE}
    templates = [{"name": name, "template": text} for name, text in named.items()]
    tokenizer = tokenizer_with(folder, chat_template=templates)
    assert (tokenizer.render(HI), tokenizer.render(HI, TOOLS)) == ("plain", "add:Hi")
    assert tokenizer.chat_template == "plain"


def test_tools_choose_an_additional_template_file(folder):
    (folder / "chat_template.jinja").write_text("plain")
    (folder / "additional_chat_templates").mkdir()
    (folder / "additional_chat_templates" / "tool_use.jinja").write_text(TOOL_TEMPLATE)
    tokenizer = vdc.Tokenizer(folder)
    assert (tokenizer.render(HI), tokenizer.render(HI, TOOLS)) == ("plain", "add:Hi")


def test_a_token_that_only_the_settings_add_is_one_token(folder):
    added = {"260": {"content": "<think>", "special": False}}
    tokenizer = tokenizer_with(folder, added_tokens_decoder=added)
    assert tokenizer.encode("a<think>", raw=True) == [START, ord("a"), 260]


def test_llama_2_without_legacy_adds_no_space_after_a_special_token(folder):
    vocabulary = {"<unk>": 0, "<s>": 1, "</s>": 2, "▁": 3, "a": 4, "▁a": 5}
    spaces = [
        {"type": "Prepend", "prepend": "▁"},
        {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ]
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    file = {
        "added_tokens": [{"id": 1, "content": "<s>", "special": True} | flags],
        "normalizer": {"type": "Sequence", "normalizers": spaces},
        "model": {"type": "BPE", "vocab": vocabulary, "merges": ["▁ a"], "byte_fallback": True},
    }
    (folder / "tokenizer.json").write_text(json.dumps(file))
    tokenizer = tokenizer_with(
        folder,
        tokenizer_class="LlamaTokenizer",
        legacy=False,
        bos_token="<s>",
        chat_template="a<s>{{ messages[0].content }}",
    )
    assert tokenizer.encode("a") == [5, 1, 4]


def test_the_final_message_can_be_continued(folder):
    template = "{% for m in messages %}<{{ m.role }}>{{ m.content }}<end>{% endfor %}"
    messages = [*HI, {"role": "assistant", "content": "a"}]
    tokenizer = tokenizer_with(folder, chat_template=template)
    ids = tokenizer.encode(messages, chat_options={"continue_final_message": True})
    assert ids == [USER, *b"Hi", tiny_model.END, ASSISTANT, ord("a")]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{% for part in messages[0].content %}[{{ part.text }}]{% endfor %}", "[H][i]"),
        ("{{ '>' + messages[0].content }}", ">Hi"),
        (">{{ messages[0].content }}", ">Hi"),
        (">{{ messages[0].content if messages[0].content is string }}", ">Hi"),
    ],
)
def test_parts_are_joined_unless_the_template_reads_them(folder, template, expected):
    tokenizer = tokenizer_with(folder, chat_template=template)
    assert tokenizer.render([{"role": "user", "content": PARTS}]) == expected


def test_a_part_that_is_not_text_is_refused(folder):
    with pytest.raises(vdc.InputError, match="only text.*image"):
        vdc.Tokenizer(folder).render([{"role": "user", "content": [{"type": "image"}]}])


def test_a_template_file_comes_first_and_runs_in_a_sandbox(folder):
    (folder / "chat_template.jinja").write_text("{{ messages.append(1) }}")
    with pytest.raises(vdc.InputError, match="unsafe"):
        vdc.Tokenizer(folder).encode("Hi")


def test_code_that_comes_with_a_model_is_not_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    tokenizer = tokenizer_with(folder, auto_map={"AutoTokenizer": ["own.Own", "own.Own"]})
    assert tokenizer.encode("a", raw=True) == [START, ord("a")]
    assert not (folder / "ran").exists()


def test_a_damaged_tokenizer_is_refused(folder):
    (folder / "tokenizer.json").write_text("{")
    with pytest.raises(vdc.InputError, match="cannot load the tokenizer"):
        vdc.Tokenizer(folder).encode("Hi")
