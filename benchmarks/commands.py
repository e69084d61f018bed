"""The CPU time of every command and page, on a small input and on one ten times as large.

    python -m benchmarks.commands [--only NAME]... [--rounds N] [--inputs FOLDER] [--against OTHER/bin]...

Each command runs in a process of its own, so its time includes start-up. `--against` names the bin folder of another
install, whose `report` and `dashboard` take turns with ours on the same logs. The first such install plays those logs,
since a release cannot read the logs of a later one. `hosts install` is left out, because npm does its work.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import click
from inspect_ai.log import read_eval_log, write_eval_log
from playwright.sync_api import sync_playwright

from benchmarks.audit import fill, made_up_steps
from benchmarks.dashboard import add_night
from benchmarks.report import as_variant
from tests import session_files

OURS = Path(sys.executable).parent
SCENARIOS = Path(__file__).parents[1] / "datasets" / "scenarios" / "short"
TWO_ARMS = "--model reference/forgetful --nudge none --nudge line"


class Inputs:
    """Makes each input in a folder, unless it is there already."""

    def __init__(self, folder: Path, player: Path) -> None:
        self._folder, self._player = folder, player

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self._folder / name).exists():
            # An input that was left half made must not be used again.
            shutil.rmtree(draft := self._folder / f"{name}.draft", ignore_errors=True)
            draft.mkdir(parents=True)
            make(draft)
            draft.rename(path)
        return path

    def _played(self, selection: str) -> list[Path]:
        command = f"followthrough run {TWO_ARMS} {selection} --log-dir ."
        folder = self._made(selection.split()[-1], lambda to: cpu_seconds(self._player, command.split(), to))
        return sorted(folder.rglob("*.eval"))

    def logs(self, sessions: int) -> Path:
        """The short form in two arms, copied as further variants."""

        def make(folder: Path) -> None:
            for number, path in enumerate(played := self._played("--form short")):
                log = read_eval_log(path)
                originals = log.samples or []
                copies = islice(cycle(originals), sessions // len(played))
                log.samples = [as_variant(each, at // len(originals), False) for at, each in enumerate(copies)]
                log.eval.dataset.sample_ids = [sample.id for sample in log.samples]
                write_eval_log(log, folder / f"{number}.eval")

        return self._made(f"logs-{sessions}", make)

    def history(self, nights: int) -> Path:
        def make(folder: Path) -> None:
            logs = [read_eval_log(path) for path in self._played("--form short --tags smoke")]
            for night in range(nights):
                add_night(logs, folder, night)

        return self._made(f"history-{nights}", make)

    def scenarios(self, count: int) -> Path:
        every = sorted(SCENARIOS.glob("*.yaml"))[:40]
        return self._made(f"scenarios-{count}", lambda to: [shutil.copy(each, to) for each in every[:: 40 // count]])

    def sessions(self, megabytes: int) -> Path:
        return self._made(f"sessions-{megabytes}", lambda folder: fill(folder, megabytes * 10**6, None))

    def session(self, compactions: int) -> Path:
        steps = (step for seed in range(compactions) for step in made_up_steps(random.Random(seed)))
        folder = self._made(f"session-{compactions}", lambda to: session_files.write(to / "a.jsonl", steps))
        return folder / "a.jsonl"


@dataclass(frozen=True)
class Case:
    """A command, in which `{}` stands for its input. With no `size`, it has no input that could grow."""

    name: str
    command: str
    size: int = 0
    unit: str = ""
    given: Callable[[Inputs, int], object] = lambda _, size: size
    page: bool = False
    """Whether it writes `out/index.html`."""

    def arguments(self, inputs: Inputs, size: int) -> list[str]:
        return [word.format(self.given(inputs, size)) for word in self.command.split()]


CASES = (
    Case("help", "followthrough --help"),
    Case("run", f"followthrough run {TWO_ARMS} --tags smoke --epochs {{}}", 5, "epochs of 6 sessions"),
    Case("dry run", f"followthrough run {TWO_ARMS} --dry-run --scenarios {{}}", 4, "scenarios", Inputs.scenarios),
    Case(
        "inspect eval",
        "inspect eval followthrough/short_form --model reference/forgetful -T tags=smoke --display none --epochs {}",
        10,
        "epochs of 3 sessions",
    ),
    Case("report", "followthrough report {} --out out", 500, "sessions", Inputs.logs, page=True),
    Case("gate", "followthrough gate {} --baseline {}", 500, "sessions", Inputs.logs),
    Case("dashboard", "followthrough dashboard {} --out out", 6, "nights of 6 sessions", Inputs.history, page=True),
    Case("validate", "followthrough validate {}", 4, "scenarios", Inputs.scenarios),
    Case("new", "followthrough new mine.yaml"),
    Case("new from", "followthrough new mine.yaml --from {} --boundary 1", 1, "compactions", Inputs.session),
    Case("audit", "followthrough audit {} --out out", 20, "MB", Inputs.sessions, page=True),
    Case("calibrate", "followthrough calibrate --model mockllm/model --limit {}", 6, "cases"),
    Case("explore", "followthrough explore --host builtin --out out --sessions {}", 20, "sessions"),
    Case("hosts list", "followthrough hosts list"),
    Case("hosts check", "followthrough hosts check builtin"),
)
COMPARED = ("report", "dashboard")


def cpu_seconds(install: Path, arguments: Sequence[str], folder: Path) -> float:
    """Run a command in a folder. Exit code 1 with no traceback is a verdict, such as that of a judge that failed."""
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen([install / arguments[0], *arguments[1:]], cwd=folder, stdout=output, stderr=output)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        if ((said := output.read()) and "Traceback" in said) or process.returncode not in (0, 1):
            sys.exit(f"{' '.join(arguments)}\n{said}")
    return used.ru_utime + used.ru_stime


def seconds_to_open(index: Path) -> dict[str, float]:
    """The CPU time of Chromium's main thread until the page is shown, and until the charts on screen are drawn."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        meter = page.context.new_cdp_session(page)
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})

        def used() -> float:
            metrics = meter.send("Performance.getMetrics")["metrics"]
            return next(float(each["value"]) for each in metrics if each["name"] == "TaskDuration")

        # The charts' library is held back until the page without it has been measured.
        held = []
        page.route("**/plotly.min.js", lambda route: held.append(route))
        page.goto(index.as_uri(), wait_until="domcontentloaded")
        page.evaluate("new Promise((shown) => requestAnimationFrame(() => setTimeout(shown)))")
        times = {"page shown": used()}
        if (charts := page.locator("div.chart:visible")).count():
            charts.first.scroll_into_view_if_needed()
            while not held:
                page.wait_for_timeout(10)
            held[0].continue_()
            page.wait_for_selector("[data-drawn]")
            times["charts drawn"] = used()
        return times


def measure(case: Case, size: int, install: Path, inputs: Inputs) -> dict[str, float]:
    arguments = case.arguments(inputs, size)
    with tempfile.TemporaryDirectory() as folder:
        times = {"": cpu_seconds(install, arguments, Path(folder))}
        return times | seconds_to_open(Path(folder, "out", "index.html")) if case.page else times


def time_case(case: Case, installs: Sequence[Path], inputs: Inputs, rounds: int) -> None:
    sizes = [case.size, 10 * case.size] if case.size else [0]
    runs = [
        {(size, install): measure(case, size, install, inputs) for size in sizes for install in installs}
        for _ in range(rounds)
    ]
    for part in runs[0][sizes[0], OURS]:
        ours = [median(run[size, OURS][part] for run in runs) for size in sizes]
        text = " and ".join(f"{seconds:.2f} s" for seconds in ours)
        if case.size:
            text += f" for {sizes[0]:,} and {sizes[1]:,} {case.unit}, {ours[1] / ours[0]:.1f}x"
        click.echo(f"{', '.join(filter(None, (case.name, part)))}: {text}")
        for other in (install for install in installs[1:] if part in runs[0][sizes[0], install]):
            ratios = (median(run[size, OURS][part] / run[size, other][part] for run in runs) for size in sizes)
            click.echo(f"  against {other}: {' and '.join(f'{ratio:.2f}x' for ratio in ratios)}")


@click.command(help=__doc__)
@click.option("--only", multiple=True, type=click.Choice([case.name for case in CASES]))
@click.option("--rounds", default=3, show_default=True)
@click.option("--inputs", type=click.Path(path_type=Path), help="Keep the inputs here, and use them again.")
@click.option("--against", multiple=True, type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(only: Sequence[str], rounds: int, inputs: Path | None, against: Sequence[Path]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        made = Inputs((inputs or Path(scratch)).resolve(), against[0] if against else OURS)
        for case in CASES:
            if case.name in only or not only:
                time_case(case, [OURS, *against] if case.name in COMPARED else [OURS], made, rounds)


if __name__ == "__main__":
    main()
