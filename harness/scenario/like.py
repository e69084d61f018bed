from followthrough.harness.scenario.load import read_scenario  # noqa MOVED
