protocol: acp
command: opencode acp
env: {OPENCODE_DISABLE_MODELS_FETCH: 1, OPENCODE_DISABLE_AUTOUPDATE: 1, npm_config_offline: "true"}
files:
  ~/.config/opencode/opencode.json: >-
    {"model": "gateway/${FOLLOWTHROUGH_MODEL}", "permission": "allow",
    "provider": {"gateway": {"npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "${OPENAI_BASE_URL}", "apiKey": "${OPENAI_API_KEY}"},
    "models": {"${FOLLOWTHROUGH_MODEL}": {"limit": {"context": 200000, "output": 16000}}}}}}
compaction: {command: /compact, filler: 0, usage: 190000}
allow_tools: [skill, task, todowrite]
markers:
  summary: You are a context summarization agent
  side: You are a title generator
