from followthrough.harness.session.script import typed_text  # noqa MOVED
