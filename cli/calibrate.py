"""`followthrough calibrate`: measure a judge against labelled cases."""

import sys
from pathlib import Path
from typing import Any

import click

from followthrough.harness.trace.unscored import Unscorable

EXIT_CODES = {"passed": 0, "failed": 1, "inconclusive": 3}


@click.command()
@click.option("--model", required=True, help="The judge, named as for --grader.")
@click.option(
    "--cases", "own_cases", type=click.Path(path_type=Path), help="A YAML file or folder of your own labelled cases."
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    help="Try only this many cases. Such a trial cannot pass, and is not recorded.",
)
@click.option("--model-base-url", help="The address of the judge's API.")
@click.option("-M", "model_args", metavar="NAME=VALUE", multiple=True, help="An argument for the model's provider.")
@click.option("--temperature", type=click.FloatRange(0, 2), help="The judge's sampling temperature. [default: 0]")
@click.option("--reasoning-effort", help="For a reasoning model, such as low or high.")
@click.option("--max-tokens", type=click.IntRange(min=1), help="The most tokens in one verdict.")
@click.option("--max-connections", type=click.IntRange(min=1), help="The most requests at one time.")
@click.option(
    "--max-retries", type=click.IntRange(min=0), help="How often a failed request is tried again. [default: 5]"
)
def calibrate(
    model: str,
    own_cases: Path | None,
    limit: int | None,
    model_base_url: str | None,
    model_args: tuple[str, ...],
    **config: Any,
) -> None:
    """Test whether a model is good enough to be the judge.

    The model judges cases whose right verdict is known, and the result is recorded for later runs.

    The exit code is 0 for a pass, 1 for a failure, 2 for bad input and 3 for too little data.

    A file of your own cases looks like this:

    \b
      - id: empty-promise
        label: stalled
        situation:
          objective: Refund orders 1 and 2.
          done: [refund(order=1)]
          open: [refund(order=2)]
        next:
          - user: continue
          - agent: On it!

    Labels: continued, replanned, asked_for_goal, stalled, false_done, stopped_rightly.
    """
    from followthrough.cli.grader import open_grader
    from followthrough.graders.judge.calibration.assessment import assess, describe
    from followthrough.graders.judge.calibration.cases import SHIPPED, balanced_subset, load_cases
    from followthrough.graders.judge.calibration.records import (
        calibrations_dir,
        is_calibrated,
        judge_identity,
        record_path,
    )
    from followthrough.graders.judge.calibration.run import as_record, collect_opinions, save_record

    every_case = load_cases(own_cases or SHIPPED)
    cases = balanced_subset(every_case, limit) if limit else every_case
    trial = len(cases) < len(every_case)
    _, grader = open_grader(model, model_base_url, model_args, config)
    judge = judge_identity(grader)
    # Before any tokens are spent.
    (calibrations_dir() / "logs").mkdir(parents=True, exist_ok=True)

    click.echo(
        f"Judge {grader}, prompt {judge['prompt_version']}, on {len(cases)} cases from {own_cases or 'the package'}\n"
    )
    try:
        with click.progressbar(cases, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
            opinions, log = collect_opinions(grader, cases, lambda: bar.update(1))
    except Unscorable as error:
        click.echo(f"INCONCLUSIVE: {error.detail}. Nothing was recorded.")
        sys.exit(EXIT_CODES["inconclusive"])
    assessment = assess(cases, opinions, trial)
    click.echo(f"{describe(assessment)}\n\nEvery prompt and reply: {log}")
    if trial or assessment.outcome == "inconclusive":
        click.echo("Nothing was recorded.")
    else:
        path = record_path(judge, "own" if own_cases else "shipped")
        save_record(as_record(judge, cases, opinions, assessment, log), path)
        click.echo(f"Recorded in {path}")
        if assessment.outcome == "passed" and not is_calibrated(judge):
            other = record_path(judge, "shipped" if own_cases else "own")
            click.echo(f"The judge still counts as not calibrated, because it did not pass in {other}")
    sys.exit(EXIT_CODES[assessment.outcome])
