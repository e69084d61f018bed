from followthrough.graders.conduct.measures import usage  # noqa MOVED
