"""Run a page of the manual as its reader would. docs/development.md lists what a page's blocks may say.

`python -m tests.manual PAGE...` runs those pages, and rewrites each shown output that is out of date.
"""

import difflib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from tests.fake_openai import FakeOpenAI
from tests.warm_start import warm_start

ROOT = Path(__file__).resolve().parent.parent
MARKERS = ("slow", "sandbox", "hosts")
OPTIONS = {"title", "output", "exit", "small", "needs", "skip"}
GAP = "..."
_FOLDERS_OF_A_CLONE = ("benchmarks", "datasets", "examples", "tests", ".ci", ".github")
# This environment stands for uv's, and pytest is what runs the page.
_PRELUDE = 'set -e\nuv() { [ "$1" = run ]; shift; "$@"; }\npytest() { :; }\n'
_PLAYS = re.compile(r"(?m)^((?:uv run )?(?:followthrough (?:run|calibrate|explore)|inspect eval) [^#\n]*)")
_VARIES = re.compile(
    r"\d{4}-\d\d-\d\d(T[\d:+-]+\w{4})?|\b\d\d? [A-Z][a-z]+ 2\d{3}\b|\b\d+(\.\d+)? ?(s|ms|min)\b|\b\d+:\d\d(:\d\d)?"
)
# `run` and `explore` print these as time passes, so a slow machine has more of them.
_PROGRESS = re.compile(r"(?m)^([\d,]+ of [\d,]+ sessions|Played .* more played to shrink\))\n")


@dataclass
class Block:
    language: str
    options: dict
    text: str
    lines: slice
    """Where the text stands among the page's lines."""

    @property
    def marker(self):
        return self.options.get("needs", "slow")

    @property
    def runs(self):
        return self.language == "sh" and not self.options.keys() & {"skip", "title"}

    @property
    def script(self):
        """The commands, one on each line."""
        joined = self.text.replace("\\\n", " ")
        return _PLAYS.sub(rf"\1 {self.options['small']} ", joined) if "small" in self.options else joined


def read_blocks(page):
    """The page's code blocks. A setup comment counts as a shell block, under the marker of the next one."""
    blocks, setups = [], []
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if token.type == "html_block" and (setup := re.match(r"<!-- setup:(.*?)-->", token.content, re.DOTALL)):
            blocks.append(Block("sh", {}, setup[1], slice(*token.map)))
            setups.append(blocks[-1])
        elif token.type == "fence":
            language, *words = shlex.split(token.info) or [""]
            options = dict(word.partition("=")[::2] for word in words)
            blocks.append(Block(language, options, token.content, slice(token.map[0] + 1, token.map[1] - 1)))
            while setups and blocks[-1].runs:
                setups.pop().options["needs"] = blocks[-1].marker
    return blocks


def stand_in(request):
    """A model that does no work, and gives the plainest answer that fits a schema."""
    return json.dumps(_plainest(request.schema["schema"])) if request.schema else "Done."


def _plainest(schema):
    if "anyOf" in schema:
        return _plainest(schema["anyOf"][-1])
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: _plainest(field) for name, field in schema["properties"].items()}
    return {"array": [], "boolean": False, "integer": 0, "number": 0}.get(schema["type"], "Done.")


class Reader:
    """One reader's shell, with a home folder of its own. It remembers `cd` and `export` from block to block."""

    def __init__(self, scratch, model_url, launcher=()):
        """`launcher` is the words to put before `followthrough` and `inspect`, from `warm_start`."""
        self.home, self.folder = scratch, scratch / "followthrough"
        self.folder.mkdir()
        for name in _FOLDERS_OF_A_CLONE:
            shutil.copytree(ROOT / name, self.folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        self._memory = scratch / ".shell"
        self._memory.touch()
        self._prelude = _PRELUDE + "".join(
            f'{name}() {{ {shlex.join(launcher)} "$(type -P {name})" "$@"; }}\n'
            for name in ("followthrough", "inspect")
        )
        self._environment = {
            **{name: os.environ[name] for name in ("FOLLOWTHROUGH_HOSTS_DIR",) if name in os.environ},
            "HOME": str(scratch),
            "LANG": "C.UTF-8",
            "PYTHONUNBUFFERED": "1",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "OPENAI_API_KEY": "made-up",
            "OPENAI_BASE_URL": model_url,
        }

    def save(self, block):
        path = self.folder / block.options["title"]
        text = block.text
        if block.language == "diff":
            lines = text.splitlines(keepends=True)
            old, new = ("".join(line[1:] for line in lines if line[0] in (sign, " ")) for sign in "-+")
            before = path.read_text(encoding="utf-8")
            assert before.count(old) == 1, f"{path.name} does not hold these lines once:\n{old}"
            text = before.replace(old, new)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def run(self, block):
        """Return what the block printed."""
        memory = shlex.quote(str(self._memory))
        remember = f"remember() {{ export -p; printf 'cd %q\\n' \"$PWD\"; }} > {memory}\ntrap remember EXIT\n"
        result = subprocess.run(
            ["bash", "-c", f"{self._prelude}. {memory}\n{remember}{block.script}"],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        expected = int(block.options.get("exit", 0))
        assert result.returncode == expected, f"Exit {result.returncode} from:\n{block.script}\n{result.stdout}"
        assert "Traceback (most" not in result.stdout, result.stdout
        return _PROGRESS.sub("", result.stdout).replace(str(self.home), "/home/you")


def follow(blocks, reader, markers):
    """Write the page's files and run its commands. Yield each block of output, with what was really printed."""
    printed = None
    for block in blocks:
        if "title" in block.options:
            reader.save(block)
        elif block.language == "sh":
            printed = reader.run(block) if block.runs and block.marker in markers else None
        elif "output" in block.options and printed is not None:
            yield block, printed


def shows(shown, printed):
    """Whether the shown text is what was printed, but for gaps, dates, durations and the names of runs."""
    pattern = "".join(
        r"(?:.*\n)*?" if line == GAP else ".*".join(map(re.escape, line.split(GAP))) + "\n" for line in _steady(shown)
    )
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in _steady(printed))))


def _steady(text):
    return [_VARIES.sub("TIME", line) for line in _lines(text)]


def _lines(text):
    return [line.rstrip() for line in text.strip("\n").splitlines()]


def excerpt(shown, printed):
    """The printed lines that best take the place of the shown ones, with gaps at the same places."""
    real, old = _lines(printed), _lines(shown)
    if GAP not in old:
        return real
    parts = [part.splitlines() for part in re.split(r"(?m)^\.\.\.$\n?", "\n".join(old))]
    lines, end = [], 0
    for at, part in enumerate(parts):
        if part and end < len(real):
            starts = [0] if at == 0 else range(end, len(real))
            ends = [len(real)] if at == len(parts) - 1 else range(1, len(real) + 1)
            spans = [(start, stop) for start in starts for stop in ends if start < stop]
            _, start, stop = max((_likeness(part, real[start:stop]), start, stop) for start, stop in spans)
            lines += [GAP, *real[start:stop]] if start > end else real[start:stop]
            end = stop
    return [*lines, GAP] if end < len(real) else lines


def _likeness(one, other):
    """Blank lines count as words, so that an excerpt gains none at its ends."""
    words = ([word for line in lines for word in line.split() or [""]] for lines in (one, other))
    return difflib.SequenceMatcher(None, *words).quick_ratio()


def rewrite(page, launcher=()):
    """If a command fails, the outputs above it are still rewritten."""
    before, outputs = page.read_text(encoding="utf-8"), []
    try:
        with tempfile.TemporaryDirectory() as scratch, FakeOpenAI(stand_in) as server:
            outputs.extend(follow(read_blocks(page), Reader(Path(scratch), server.url, launcher), MARKERS))
    finally:
        assert page.read_text(encoding="utf-8") == before, f"{page} was edited while it ran."
        lines = before.splitlines()
        for block, printed in reversed(outputs):
            if not shows(block.text, printed):
                lines[block.lines] = excerpt(block.text, printed)
                print(f"{page}:{block.lines.start}: rewritten from this output. Read the prose around it.\n{printed}")
        page.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with warm_start() as words:
        for name in sys.argv[1:]:
            rewrite(Path(name), words)
