"""Folders of made logs to gate."""

import json

from click.testing import CliRunner

from followthrough.cli.main import main
from tests.reports.made_logs import numbered, write_log


class Folders:
    def __init__(self, root):
        self.root, self.base, self.new = root, root / "base", root / "new"
        self.base.mkdir(parents=True)
        self.new.mkdir()

    def write(self, before, after, **facts):
        write_log(self.base, numbered(before), **facts)
        write_log(self.new, numbered(after), day=2, **facts)
        return self

    def gate(self, *options, logs=None, baseline=None):
        arguments = ["gate", str(logs or self.new), "--baseline", str(baseline or self.base), *map(str, options)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        return result.exit_code, result.output


def write_run(folder, arms, *, day, run=None, shards=1, **facts):
    """A folder as `followthrough run` leaves it, with any shards not yet merged. `arms` maps nudges to outcomes."""
    run, paths = run or folder.name, []
    for nudge, outcomes in arms.items():
        for shard in range(1, shards + 1):

            def describe(log, nudge=nudge, shard=shard, outcomes=outcomes):
                log.eval.metadata["followthrough_cell"] = nudge
                if shards > 1:
                    log.eval.dataset.samples, log.eval.config.sample_id = len(outcomes), log.eval.dataset.sample_ids
                    log.eval.metadata["followthrough_run"]["started"] = f"2026-03-{day:02}T02:00:{shard - 1:02}+00:00"

            share = dict(list(numbered(outcomes).items())[shard - 1 :: shards])
            place = folder / f"{nudge}.shards" / str(shard) if shards > 1 else folder
            paths.append(write_log(place, share, day=day, run=run, edit=describe, **({"nudge": nudge} | facts)))
    manifest = {"id": run, "started": f"2026-03-{day:02}T02:00:00+00:00", "cells": dict.fromkeys(arms, "")}
    (folder / "run.json").write_text(json.dumps(manifest))
    return paths
