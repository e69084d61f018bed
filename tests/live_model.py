"""Serve a real small model under ollama, on loopback, with a clean environment and a scratch HOME."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from huggingface_hub import try_to_load_from_cache

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

_MODELFILE = '''FROM {weights}
TEMPLATE """{{{{- range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
PARAMETER num_ctx 4096
'''


@dataclass(frozen=True)
class LiveModel:
    name: str
    """For `--model`."""
    url: str

    @property
    def env(self):
        """The variables with which Inspect finds it."""
        return {"LOCAL_API_KEY": "unused", "LOCAL_BASE_URL": self.url}


@contextmanager
def serve(scratch: Path, repo: str = SMALL_MODEL):
    ollama = shutil.which("ollama") or pytest.fail("ollama is not on PATH; install it, for example from conda-forge")
    weights = try_to_load_from_cache(repo, "model.safetensors")
    if not isinstance(weights, str):
        pytest.fail(f"{repo} is not downloaded; run .ci/fetch-model {repo}")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    env = {"HOME": str(scratch), "TMPDIR": str(scratch), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    name = repo.rpartition("/")[2].lower()
    # ollama refuses the cache's links, which point out of the folder.
    shutil.copytree(Path(weights).parent, scratch / "weights")
    (scratch / "Modelfile").write_text(_MODELFILE.format(weights=json.dumps("./weights")))
    with (scratch / "ollama.log").open("w") as log:
        server = subprocess.Popen([ollama, "serve"], env=env, cwd=scratch, stdout=log, stderr=log)
    try:
        _await_port(server, port, scratch / "ollama.log")
        create = [ollama, "create", name, "--quantize", "q8_0"]
        made = subprocess.run(create, env=env, cwd=scratch, capture_output=True, text=True, timeout=900)
        if made.returncode:
            pytest.fail(f"ollama could not import {repo}: {made.stderr[-500:]}")
        shutil.rmtree(scratch / "weights")
        yield LiveModel(f"openai-api/local/{name}", f"http://127.0.0.1:{port}/v1")
    finally:
        _stop(server)


def _await_port(server, port, log):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail(f"ollama did not start: {log.read_text()[-500:]}")


def _stop(server):
    if server.poll() is not None:
        return
    family = [parent := psutil.Process(server.pid), *parent.children(recursive=True)]
    server.terminate()
    for survivor in psutil.wait_procs(family, timeout=10)[1]:
        survivor.kill()
    server.wait()
