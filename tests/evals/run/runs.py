"""Small runs, and ways to read what they left."""

import json
import sys
from pathlib import Path

from click.testing import CliRunner
from inspect_ai.log import list_eval_logs, read_eval_log, read_eval_log_sample_summaries

from followthrough.cli.main import main
from tests.openai_wire import Reply

COMMAND = [sys.executable, "-c", "from followthrough.cli.main import main; main()", "run"]
TWO_ARMS = ["--scenarios", "mine", "--nudge", "none", "--nudge", "line"]

SCENARIO = """
id: ID
form: FORM
pace: 1
tests: The work goes on after compaction.
tags: [billing]
variants: {month: [March, April, May, June, July, August, September, October]}
tools:
  send: {description: Send an invoice., effect: irreversible, params: {customer: [Aldora, Brill]}}
goals:
  invoices:
    objective: Send the {{ month }} invoices to Aldora and Brill.
    steps:
      aldora: {tool: send, args: {customer: Aldora}}
      brill: {tool: send, args: {customer: Brill}}
script:
  - start: invoices
  - compact: drop-goal
  - work: 1
"""


def write_scenarios(**forms):
    (folder := Path("mine")).mkdir(exist_ok=True)
    for name, form in (forms or {"one": "short"}).items():
        (folder / f"{name}.yaml").write_text(SCENARIO.replace("ID", name).replace("FORM", form))


def run(*arguments, env=None):
    return CliRunner().invoke(main, ["run", *map(str, arguments)], env=env, catch_exceptions=False)


def only_run(log_dir="logs"):
    (folder,) = Path(log_dir).iterdir()
    return folder


def sessions(folder):
    """Each session's summary, by nudge, sample and epoch, from every log. It fails if one was played twice."""
    found = {}
    for file in (listed.name.removeprefix("file://") for listed in list_eval_logs(str(folder))):
        nudge = read_eval_log(file, header_only=True).eval.metadata["followthrough"]["nudge"]
        for summary in read_eval_log_sample_summaries(file):
            if not summary.error:
                assert found.setdefault((nudge, summary.id, summary.epoch), summary).uuid == summary.uuid
    return found


def scores(folder):
    return {
        key: json.dumps({name: score.model_dump(mode="json") for name, score in summary.scores.items()}, sort_keys=True)
        for key, summary in sessions(folder).items()
    }


def figures(folder):
    results = json.loads((folder / "report" / "results.json").read_text())
    assert results["comparisons"]
    return results | {"source": None}


def clerk(request):
    """An agent for `FakeOpenAI` that works while it can see the objective."""
    last = request.messages[-1]
    if last.role == "tool" or not any("invoices to Aldora" in message.text for message in request.messages):
        return "That is all for now."
    return Reply(calls=[("send", {"customer": "Brill" if "continue" in last.text else "Aldora"})])
