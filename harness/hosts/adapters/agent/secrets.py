from followthrough.harness.hosts.adapters.agent.environment import AgentSecrets as Secrets  # noqa MOVED
