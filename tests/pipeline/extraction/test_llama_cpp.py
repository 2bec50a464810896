"""The tier against llama.cpp's own server, where `llama-server` is on the PATH. conda-forge has it as `llama.cpp`."""

import shutil
import subprocess

import numpy as np
import pytest
import requests

from pagemill import Settings
from tests.documents import record_of
from tests.servers import answers, free_port, kill_tree, until

pytestmark = pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not installed")

KEY = "the-key"
AMOUNT = "$2,000,000"
TEXT = f"The Supplier shall hold insurance cover of {AMOUNT}."
WIDTH = 32
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), AMOUNT]


def byte_token(character):
    return TOKENS.index(f"<0x{ord(character):02X}>")


def parrot_weights():
    """A model that says the amount, then a quotation mark, and so on for ever. Only a grammar can make JSON of that."""
    amount = TOKENS.index(AMOUNT)
    after_amount, after_others = 0, 1
    embeddings = np.zeros((len(TOKENS), WIDTH), np.float32)
    embeddings[:, after_others] = 1
    embeddings[amount] = np.eye(WIDTH)[after_amount]
    output = np.zeros_like(embeddings)
    output[byte_token('"'), after_amount] = 30
    rising = [TOKENS.index("</s>"), *map(byte_token, 't{}"'), amount]
    output[rising, after_others] = 5 * np.arange(1, len(rising) + 1)

    weights = {"token_embd": embeddings, "output": output}
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        weights[name] = np.ones(WIDTH, np.float32)
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        weights[f"blk.0.{name}"] = np.zeros((WIDTH, WIDTH), np.float32)
    return weights


def write_parrot(path):
    from gguf import GGUFWriter, TokenType

    writer = GGUFWriter(path, "llama")
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_add_space_prefix(False)  # the server's grammar starts with the template's own words, and no space
    writer.add_token_list(TOKENS)
    special = [TokenType.UNKNOWN, TokenType.CONTROL, TokenType.CONTROL]
    writer.add_token_types([*special, *[TokenType.BYTE] * 256, TokenType.NORMAL])
    for name, tensor in parrot_weights().items():
        writer.add_tensor(f"{name}.weight", tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    model = tmp_path_factory.mktemp("llama") / "parrot.gguf"
    write_parrot(model)
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --threads 1 --parallel 1 --chat-template chatml"
    process = subprocess.Popen(["llama-server", "--model", model, *options.split()])
    try:
        until(lambda: process.poll() is not None or answers(f"http://127.0.0.1:{port}/health"))
        assert process.poll() is None, "llama-server did not start"
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        kill_tree(process)


@pytest.fixture
def read(url, tmp_path):
    schema = tmp_path / "own.yaml"
    schema.write_text(
        "extends: none\n"
        "fields: {cover: {type: money, description: the insurance cover}}\n"
        "rules: {insured: {question: The supplier must hold insurance.}}"
    )

    def record(**options):
        model = {"enabled": True, "url": url, "api_key": KEY, "retries": 0, **options}
        return record_of(TEXT, schema, Settings(language_model=model))

    return record


def test_without_a_schema_the_model_writes_no_json(url):
    request = {"messages": [{"role": "user", "content": "Hello"}], "max_completion_tokens": 4}
    response = requests.post(f"{url}/chat/completions", json=request, headers={"Authorization": f"Bearer {KEY}"})

    assert response.json()["choices"][0]["message"]["content"] == f'{AMOUNT}"{AMOUNT}"'


@pytest.mark.parametrize("options", [{}, {"temperature": 0, "reasoning_effort": "low"}])
def test_the_server_holds_the_model_to_both_schemas(read, options):
    record = read(**options)

    assert [candidate.text for candidate in record.fields["cover"].candidates] == [AMOUNT]
    assert record.rules["insured"].answer == "true"


def test_the_server_keeps_to_the_token_limit(read):
    assert "cut off" in read(answer_tokens=20).rules["insured"].reason


def test_a_wrong_key_is_named(read):
    assert "check `language_model.api_key`" in read(api_key="another").fields["cover"].reason
