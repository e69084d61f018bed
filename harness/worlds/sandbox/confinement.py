from followthrough.harness.worlds.sandbox.bubblewrap_options import bubblewrap_options as confinement  # noqa MOVED
