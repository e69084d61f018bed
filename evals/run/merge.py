"""Join the shards of a run with Inspect's shard merge."""

from contextlib import suppress

from inspect_ai.log import ShardSetError, ShardSetIncomplete, merge_eval_log_shards

from followthrough.evals.run.folder import MANIFEST, RunFolder
from followthrough.evals.run.plan import TASKS, with_epochs
from followthrough.harness.models.inspect_internals import merge_lock
from followthrough.harness.scenario.errors import InputError


def gather_shards(folders: list[RunFolder]) -> RunFolder:
    """Move shards that were downloaded into separate folders into the first, and return that folder."""
    first, *others = folders
    if not others:
        return first
    shards = [shard for folder in folders for shard in folder.begun_shards()]
    if any(other.manifest.digest != first.manifest.digest for other in others) or len(set(shards)) < len(shards):
        raise InputError(
            "these are not the shards of one run (the settings, scenarios, nudges or hosts differ, or a shard is "
            "there twice):\n" + "\n".join(f"  {folder.url}" for folder in folders)
        )
    for other in others:
        for shard in other.begun_shards():
            places = [
                (other.waiting_dir(task_name, shard), first.waiting_dir(task_name, shard))
                for task_name in first.manifest.cells
            ]
            for source, target in [*places, (other.work_dir(shard), first.work_dir(shard))]:
                for log in other.logs_in(source):
                    other.move(log, target)
            first.claim(shard)
        other.fs.rm_file(f"{other.url}/{MANIFEST}")
    return first


def merge(folder: RunFolder) -> None:
    """Merge each task's shards into one log. A task with a missing shard is left as it is, to be resumed."""
    manifest = folder.manifest
    waiting = [task_name for task_name in manifest.cells if folder.fs.isdir(f"{folder.url}/{task_name}.shards")]
    if not waiting:
        return
    # The merge takes only scorers and metrics from the task, so it needs no host, nudge file or key.
    forms = {manifest.cells[task_name]["form"] for task_name in waiting}
    tasks = {form: with_epochs(TASKS[form](variants=1), manifest.settings.epochs) for form in forms}
    with folder.locked(folder.url):
        for task_name in waiting:
            merged = folder.merged_log(task_name)
            # We hold the folder's lock, so any lock of Inspect's was left by a merge that was killed.
            if folder.fs.exists(stale := merge_lock(merged)):
                folder.fs.rm_file(stale)
            try:
                # There is nothing to merge if a resumed shard has taken its logs back.
                with suppress(ShardSetIncomplete, FileNotFoundError):
                    merge_eval_log_shards(merged, tasks[manifest.cells[task_name]["form"]], delete_shards=True)
            except ShardSetError as error:
                raise InputError(str(error)) from None


def all_logs(folder: RunFolder) -> list[str]:
    """List every log of the run, leaving out shards that a merged log covers."""
    logs = folder.logs_in(folder.url)
    if folder.manifest.shards > 1:
        unmerged = [task_name for task_name in folder.manifest.cells if folder.merged_log(task_name) not in logs]
        for shard in range(1, folder.manifest.shards + 1):
            logs += shard_logs(folder, shard, unmerged)
    return logs


def shard_logs(folder: RunFolder, shard: int, task_names: list[str]) -> list[str]:
    """List the logs in a shard's work folder, and its logs of these tasks that wait for the merge."""
    places = [folder.work_dir(shard), *(folder.waiting_dir(task_name, shard) for task_name in task_names)]
    return [log for place in places for log in folder.logs_in(place)]
