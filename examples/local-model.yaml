# A model on your own machine answers three times, and the answers are put to a vote. It needs no key. Add Ollama to
# conclave.yaml in the home:
#   providers:
#     ollama: {api: openai, base_url: "http://127.0.0.1:11434/v1"}
#   models:
#     "qwen3*": {provider: ollama, usd_per_mtok: {input: 0, output: 0}}
# Then:
#   ollama pull qwen3:8b
#   conclave run examples/local-model.yaml
task: A kettle and a teapot cost 46 euros together. The kettle costs 10 more than the teapot. What does the teapot cost?
agents:
  - name: solver
    environment: local
    model: qwen3:8b
    replicas: 3
    temperature: 0.7
    max_tokens: 4096
