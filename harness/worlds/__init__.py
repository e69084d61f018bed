"""What the agent's tool calls act on: a simulated world or a sandbox, behind the `World` interface."""
