"""What the agent's tool calls act on."""
