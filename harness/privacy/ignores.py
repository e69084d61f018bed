from followthrough.harness.privacy.git import IgnoreRules  # noqa MOVED
