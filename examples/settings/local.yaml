# supervisor teach --settings examples/settings/local.yaml --model qwen3:8b charter.yaml
# Ollama:    OLLAMA_CONTEXT_LENGTH=32768 ollama serve (its usual 4,096 tokens are too few)
# llama.cpp: llama-server --jinja -c 32768 -m MODEL.gguf, on port 8080
# vLLM:      vllm serve MODEL --enable-auto-tool-choice --tool-call-parser PARSER, on port 8000
base_url: http://localhost:11434/v1
prices:
  qwen3:8b: {input: 0, output: 0}
