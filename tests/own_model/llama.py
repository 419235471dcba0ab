"""A real llama-server on a free loopback port, with a model too small to read well."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import gguf
import httpx2
from huggingface_hub import snapshot_download
from mongo_server import free_port
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def _add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def _add_tensors(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in load_file(folder / "model.safetensors").items():
        own, values = names.get_name(name, try_suffixes=[".weight"]), tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring dimensions, and transformers those half a head apart.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2)
            values = values.reshape(tensor.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        writer.add_tensor(own, gguf.quantize(values, kind), raw_dtype=kind)


def _convert(file):
    """The model's makers publish it for transformers only."""
    folder = Path(snapshot_download(MODEL, allow_patterns=_FILES))
    config, writer = (
        json.loads((folder / "config.json").read_text()),
        gguf.GGUFWriter(file, "llama"),
    )
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    _add_tokenizer(writer, folder)
    _add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _is_up(url):
    try:
        return httpx2.get(f"{url}/health", trust_env=False).status_code == 200
    except httpx2.TransportError:
        return False


@contextmanager
def llama_server(folder, key):
    """Gives the URL of its API."""
    program = shutil.which("llama-server")
    assert program, "llama-server is not on PATH. scripts/prepare installs it."
    model, log, port = folder / "model.gguf", folder / "llama.log", free_port()
    _convert(model)
    command = [program, "--model", model, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--api-key", key, "--ctx-size", "8192", "--parallel", "1", "--threads", "1"]
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 120
        while not _is_up(url):
            is_starting = process.poll() is None and time.monotonic() < deadline
            assert is_starting, f"llama-server did not start:\n{log.read_text()[-2000:]}"
            time.sleep(0.2)
        yield f"{url}/v1"
    finally:
        process.kill()
        process.wait()
