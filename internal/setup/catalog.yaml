# What `darn setup` tries, best first, leaving out what needs more memory than there is.
# Sizes are in GB. Each library model is followed by a stand-in from Hugging Face, for
# networks that reach only that.
- {source: "qwen3-coder:30b", download: 19, memory: 30}
- {source: "hf.co/unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF:Q4_K_M", download: 19, memory: 30}
- {source: "qwen3.5:9b", download: 6.6, memory: 14}
- {source: "hf.co/Qwen/Qwen2.5-Coder-7B-Instruct-GGUF:Q4_K_M", download: 4.7, memory: 14}
- {source: "qwen3.5:4b", download: 3.4, memory: 7}
- {source: "hf.co/unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M", download: 2.5, memory: 7}
# Only good for a trial.
- {source: "hf.co/HuggingFaceTB/SmolLM2-1.7B-Instruct:q8_0", download: 3.4, memory: 0}
