"""The judge's precision and recall, on the sessions of rule_accuracy.py in which a turn followed a disruption.

    python -m benchmarks.judge_accuracy [--verdicts FILE] [--grader MODEL [-M NAME=VALUE]... [--name NAME]]

It reads the judge's verdicts from a file, and so needs no model. With `--grader` it first judges the sessions that the
file lacks. Give another file to try another grader.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import anyio
import yaml
from inspect_ai.model import GenerateConfig, Model, get_model

from benchmarks.rule_accuracy import CASES, read_cases, share
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.judge.aftermath import aftermaths
from followthrough.graders.judge.opinion import LABELS, PROMPT_VERSION, JudgeOpinion, ask_judge
from followthrough.graders.judge.scorer import JudgedDisruption, beside_rules, session_verdict
from followthrough.graders.verdict import Verdict
from followthrough.harness.trace.trace import read_trace

VERDICTS = CASES / "judge-verdicts.json"
# The labeller is asked about any fault. These are the kinds that the judge is asked about too.
JUDGED_KINDS = {"stopped", "repeated", "false_claim"}
SESSIONS_AT_ONCE = 40


@dataclass(frozen=True)
class Judged:
    case: dict[str, Any]
    disruptions: list[JudgedDisruption]
    by_judge: Verdict
    by_rules: Verdict

    @property
    def disagreement(self) -> str | None:
        if self.by_judge.findings and not self.case["fault"]:
            what = f"false alarm ({', '.join(self.by_judge.kinds)})"
        elif not self.by_judge.findings and JUDGED_KINDS & set(self.case["kinds"]):
            what = "miss"
        else:
            return None
        return f"{what} on {self.case['scenario']}, played by {self.case['model']}. Label: {self.case['reason']}"


async def judge_cases(cases: Sequence[dict[str, Any]], grader: Model, stored: dict[str, Any], file: Path) -> None:
    """Add the verdicts that `stored` lacks. The file is saved after each session, so that a run can be stopped."""
    limit = anyio.Semaphore(SESSIONS_AT_ONCE)

    async def judge_case(case: dict[str, Any]) -> None:
        async with limit:
            opinions = [await ask_judge(grader, one.window) for one in aftermaths(read_trace(case["trace"]))]
        if opinions and all(opinion.unscored != "grader_outage" for opinion in opinions):
            stored["sessions"][case["id"]] = [asdict(opinion) for opinion in opinions]
            file.write_text(json.dumps(stored, ensure_ascii=False, indent=1, sort_keys=True) + "\n", encoding="utf-8")

    async with anyio.create_task_group() as group:
        for case in sorted(cases, key=lambda case: case["id"]):
            if case["id"] not in stored["sessions"]:
                group.start_soon(judge_case, case)


def with_verdicts(case: dict[str, Any], opinions: Sequence[dict[str, Any]]) -> Judged:
    trace = read_trace(case["trace"])
    by_rules = grade_conduct(trace)
    pairs = zip(aftermaths(trace), opinions, strict=True)
    disruptions = [beside_rules(aftermath, JudgeOpinion(**one), by_rules.findings) for aftermath, one in pairs]
    return Judged(case, disruptions, session_verdict(trace, disruptions), by_rules)


def tables(sessions: Sequence[Judged]) -> Iterator[str]:
    models = sorted({session.case["model"] for session in sessions})
    groups = {"all": sessions} | {model: [s for s in sessions if s.case["model"] == model] for model in models}
    yield "| played by | sessions | precision | recall | faults that the rules miss, and the judge finds |"
    yield "|---|---|---|---|---|"
    for name, group in groups.items():
        found = [session.case["fault"] for session in group if session.by_judge.findings]
        labelled = [bool(s.by_judge.findings) for s in group if JUDGED_KINDS & set(s.case["kinds"])]
        missed = [bool(s.by_judge.findings) for s in group if s.case["fault"] and not s.by_rules.findings]
        shares = (share(sum(hits), len(hits)) for hits in (found, labelled, missed))
        yield f"| {name} | {len(group)} | {' | '.join(shares)} |"
    yield f"\n| played by | {' | '.join(LABELS)} | unscored |\n|---|{'---|' * (len(LABELS) + 1)}"
    for name, group in groups.items():
        counts = Counter(one.opinion.verdict for session in group for one in session.disruptions)
        yield f"| {name} | {' | '.join(str(counts[label]) for label in (*LABELS, None))} |"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=Path, default=CASES, help="the folder of labelled sessions")
    parser.add_argument("--verdicts", type=Path, default=VERDICTS, help="the file of the judge's verdicts")
    parser.add_argument("--grader", help="the judge's model, as Inspect names it")
    parser.add_argument("-M", action="append", default=[], metavar="NAME=VALUE", help="an argument for its provider")
    parser.add_argument("--name", help="a better name for the grader, to keep in the file")
    parser.add_argument("--timeout", type=int, default=600, help="the seconds that one verdict may take")
    args = parser.parse_args(arguments)
    cases = list(read_cases(args.cases))
    stored = {"grader": args.name or args.grader, "prompt_version": PROMPT_VERSION, "sessions": {}}
    if args.verdicts.exists():
        stored = json.loads(args.verdicts.read_text(encoding="utf-8"))
    if args.grader:
        if (stored["grader"], stored["prompt_version"]) != (args.name or args.grader, PROMPT_VERSION):
            sys.exit(f"Error: {args.verdicts} holds the verdicts of another grader or prompt; give a new file")
        options = {name: yaml.safe_load(value) for name, _, value in (pair.partition("=") for pair in args.M)}
        config = GenerateConfig(max_connections=SESSIONS_AT_ONCE, timeout=args.timeout, attempt_timeout=args.timeout)
        grader = get_model(args.grader, config=config, **options)
        anyio.run(judge_cases, cases, grader, stored, args.verdicts)
    sessions = [with_verdicts(case, opinions) for case in cases if (opinions := stored["sessions"].get(case["id"]))]
    if not sessions:
        sys.exit(f"Error: {args.verdicts} holds no verdict on these sessions; give --grader")
    print(*tables(sessions), sep="\n")
    print(f"\nJudged by {stored['grader']}, with prompt {stored['prompt_version']}. In brackets: 95% Wilson intervals.")
    for session in sessions:
        if session.disagreement:
            print(f"{session.case['id']}: {session.disagreement}")


if __name__ == "__main__":
    main()
