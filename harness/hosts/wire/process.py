from followthrough.harness.hosts.process.child import ScratchHome as Scratch  # noqa MOVED
