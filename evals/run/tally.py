from followthrough.evals.run.progress import read_progress as tally  # noqa MOVED
