from followthrough.evals.reference.file_edits import edited  # noqa MOVED
