"""Run a console script in a fork of a process that has already imported the large libraries.

Those imports take nine tenths of a small run, and the manual has about a hundred commands. followthrough's own modules
are imported anew by each command, which gets its caller's arguments, variables, folder and streams.
"""

import gc
import importlib
import json
import os
import runpy
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

LIBRARIES = ("inspect_ai", "anthropic", "openai.resources", "aiohttp.web", "mcp", "pandas", "scipy.stats", "jinja2")


@contextmanager
def warm_start():
    """Yield the words to put before a console script's path."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/socket")
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-P", __file__, "serve", str(listener.fileno())],
            env={"HOME": folder, "LANG": "C.UTF-8"},
            pass_fds=[listener.fileno()],
        )
        listener.close()
        try:
            yield [sys.executable, "-I", "-S", __file__, address]
        finally:
            server.kill()
            server.wait()


def _serve(listener):
    """Take one command at a time. This returns only in a fork, which has become that command's process."""
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()
    while True:
        with listener.accept()[0] as caller:
            if fork := os.fork():
                caller.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))
                continue
            listener.close()
            for number, stream in enumerate(socket.recv_fds(caller, 1, 3)[1]):
                os.dup2(stream, number)
                os.close(stream)
            sys.stdout, sys.stderr = (os.fdopen(number, "w", buffering=1, encoding="utf-8") for number in (1, 2))
            with caller.makefile() as request:
                sys.argv, environment, folder = json.load(request)
            os.environ.clear()
            os.environ.update(environment)
            os.chdir(folder)
            return


def _call(address, words):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(json.dumps([words, dict(os.environ), str(Path.cwd())]).encode())
        server.shutdown(socket.SHUT_WR)
        return int(server.recv(16))


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        _serve(socket.socket(fileno=int(sys.argv[2])))
        runpy.run_path(sys.argv[0], run_name="__main__")
    else:
        sys.exit(_call(sys.argv[1], sys.argv[2:]))
