from followthrough.graders.judge.scorer import judge_disruptions  # noqa MOVED
