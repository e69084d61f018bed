"""Histories of made logs, with runs at any time."""

import json
from datetime import UTC, datetime, timedelta

from tests.reports.made_logs import numbered, write_log

FIRST = datetime(2026, 3, 2, 2, tzinfo=UTC)
"""A Monday."""


def at(day, hours=0):
    return FIRST + timedelta(days=day, hours=hours)


def write_run_at(logs, started, arms, run=None, **facts):
    """A run's folder. `arms` maps each nudge to its outcomes, or to None if the run died before it wrote that log."""
    run = run or f"{started:%m%d-%H%M}"
    (logs / run.replace("/", "_")).mkdir(parents=True)
    folder = logs / run.replace("/", "_")
    for nudge, outcomes in arms.items():

        def describe(log, nudge=nudge):
            log.eval.metadata["followthrough_cell"] = nudge
            log.eval.metadata["followthrough_run"]["started"] = started.isoformat()

        if outcomes is not None:
            named = outcomes if isinstance(outcomes, dict) else numbered(outcomes)
            write_log(folder, named, run=run, nudge=nudge, edit=describe, **facts)
    plan = {"id": run, "started": started.isoformat(), "cells": dict.fromkeys(arms, "")}
    (folder / "run.json").write_text(json.dumps(plan))
