"""Convert a small Llama-shaped model with a SmolLM tokenizer for llama.cpp, without PyTorch: to-gguf.py MODEL OUT."""
import json
import pathlib
import sys

import gguf
import huggingface_hub
import ml_dtypes  # noqa: F401 (teaches numpy to read bfloat16)
import numpy
import safetensors.numpy

model, out = sys.argv[1:]


def fetch(name):
    return pathlib.Path(huggingface_hub.hf_hub_download(model, name))


config, tokenizer, chat = (json.loads(fetch(name).read_text()) for name in ("config.json", "tokenizer.json", "tokenizer_config.json"))
writer = gguf.GGUFWriter(out, "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(config["num_attention_heads"])
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
special = {added["content"] for added in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(chat["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
for name, tensor in safetensors.numpy.load_file(fetch("model.safetensors")).items():
    if heads := rotated.get(name.split(".")[-2]):
        # llama.cpp rotates neighbouring rows, where the checkpoint pairs each head's two halves.
        tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), tensor.astype(numpy.float32 if tensor.ndim == 1 else numpy.float16))
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
