from followthrough.evals.run.progress import withheld_tools_notice  # noqa MOVED
