from followthrough.harness.session.disruptions import outside_summaries  # noqa MOVED
