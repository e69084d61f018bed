"""Play one scenario on one host.

    runner ----> host ----> session.generate ----> model
      |            `------> session.run_tool ----> world
      |                        |
      `-------> script <-------'

Read `runner.py`, `session.py` and `script.py`, in that order. This package imports no host: `protocol.py` says what
one has to be.
"""
