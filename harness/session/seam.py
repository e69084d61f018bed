from followthrough.harness.session.session import RecordingSession as Seam  # noqa MOVED
