protocol: acp
command: pi-acp
env: {PI_OFFLINE: 1, npm_config_offline: "true"}
files:
  ~/.pi/agent/models.json: >-
    {"providers": {"gateway": {"baseUrl": "${OPENAI_BASE_URL}", "api": "openai-completions",
    "apiKey": "${OPENAI_API_KEY}",
    "models": [{"id": "${FOLLOWTHROUGH_MODEL}", "contextWindow": 200000, "maxTokens": 16000}]}}}
  ~/.pi/agent/settings.json: >-
    {"defaultProvider": "gateway", "defaultModel": "${FOLLOWTHROUGH_MODEL}", "quietStartup": true}
  # pi-acp ignores the servers that ACP names.
  ~/.pi/agent/mcp.json: '{"mcpServers": {"task": {"url": "${FOLLOWTHROUGH_MCP_URL}", "exposure": "direct"}}}'
compaction: {command: /compact, filler: 30000, usage: 190000}
markers:
  summary: You are a context summarization assistant
