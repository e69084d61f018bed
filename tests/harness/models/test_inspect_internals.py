"""Each test holds one thing that `inspect_internals` assumes of Inspect. If one fails, look there first."""

import contextlib
import math
from pathlib import Path

import anyio
import pytest
from inspect_ai import Task, eval_set
from inspect_ai import eval as inspect_eval
from inspect_ai.dataset import Sample
from inspect_ai.log import merge_eval_log_shards, read_eval_log, write_eval_log
from inspect_ai.model import ChatMessageUser, ModelOutput
from inspect_ai.solver import solver
from inspect_ai.tool import ToolInfo

from followthrough.evals.run.meter import SessionMeter
from followthrough.harness.models import inspect_internals as internals
from followthrough.harness.trace.unscored import Unscorable
from tests.fake_openai import BAD_KEY, SERVER_ERROR, FakeOpenAI, HttpError
from tests.strict_provider import StrictProvider

QUIET = {"model": "none/none", "display": "none"}


def task(error=None):
    @solver
    def idle():
        async def solve(state, generate):
            if error:
                raise error
            return state

        return solve

    return Task([Sample("a", id=1), Sample("b", id=2)], solver=idle(), name="idle")


@pytest.mark.parametrize(
    ("fault", "kind", "has_call"),
    [
        (BAD_KEY, Exception, None),
        (HttpError(400, "Bad."), Exception, True),
        (HttpError(400, "Blocked.", "content_policy_violation"), ModelOutput, True),
    ],
)
def test_each_kind_of_failed_attempt_passes_the_providers_generate(fault, kind, has_call):
    seen = []
    with FakeOpenAI(["Fine.", fault]) as server, contextlib.suppress(Exception):
        model = server.model()
        internals.before_failure_is_logged(model, lambda failure, call: seen.append((failure, call)))
        for _ in range(2):
            anyio.run(model.generate, "Hello")
    [(failure, call)] = seen
    assert isinstance(failure, kind)
    assert not has_call or fault.message in str(call.response)


@pytest.mark.parametrize("fault", [SERVER_ERROR, HttpError(400, "Bad.")])
def test_the_providers_error_is_under_inspects(fault):
    with FakeOpenAI([fault]) as server, pytest.raises(Exception) as raised:
        anyio.run(server.model(max_retries=1).generate, "Hello")
    assert internals.provider_error(raised.value).status_code == fault.status


def test_a_prompt_is_added_to_claudes_native_summary():
    with StrictProvider() as server:
        compacted, _ = anyio.run(server.model("claude").compact, [ChatMessageUser(content="Hello")], [])
    assert [internals.is_added_prompt(message) for message in compacted] == [False, True]


def test_a_samples_error_is_logged_as_its_repr(tmp_path):
    error = Unscorable("outage", 'it\'s "down"')
    [log] = inspect_eval(task(error), log_dir=str(tmp_path), fail_on_error=False, **QUIET)
    assert internals.unscorable_words(log.samples[0].error.message) == str(error)


class StopsTheSecond(SessionMeter):
    async def schedule_sample(self, id, epoch):
        return await super().schedule_sample(id, epoch) if id == 2 else None


def test_a_task_that_was_stopped_early_goes_on_only_once_reopened(tmp_path):
    def played(tokens_left):
        counted = []
        metered = StopsTheSecond(tokens_left, counted.append).attach(task())
        _, [log] = eval_set(metered, log_dir=str(tmp_path), **QUIET)
        return len(counted), read_eval_log(log.location, header_only=True)

    count, header = played(0)
    assert (count, internals.was_stopped_early(header), played(math.inf)[0]) == (1, True, 0)
    internals.reopen(header, header.location)
    count, header = played(math.inf)
    assert (count, internals.was_stopped_early(header)) == (1, False)


def test_the_log_of_a_killed_attempt_is_left_behind(tmp_path):
    _, [log] = eval_set(task(), log_dir=str(tmp_path), **QUIET)
    killed = read_eval_log(log.location)
    killed.status, killed.samples, killed.results = "started", killed.samples[:1], None
    Path(log.location).unlink()
    write_eval_log(killed, tmp_path / f"2020-01-01T00-00-00_idle_{killed.eval.task_id}.eval")
    eval_set(task(), log_dir=str(tmp_path), **QUIET)
    headers = [read_eval_log(path, header_only=True) for path in tmp_path.glob("*.eval")]
    assert sorted(map(internals.was_left_by_a_kill, headers)) == [False, True]


def test_a_merge_is_locked_by_this_file(tmp_path):
    for shard in (1, 2):
        inspect_eval(task(), sample_id=shard, log_dir=str(tmp_path / "all.shards" / str(shard)), **QUIET)
    merged = str(tmp_path / "all.eval")
    (lock := Path(internals.merge_lock(merged))).write_text("{}")
    with pytest.raises(Exception, match="lock"):
        merge_eval_log_shards(merged, task())
    lock.unlink()
    merge_eval_log_shards(merged, task())
    assert len(read_eval_log(merged).samples) == 2


def test_a_quick_copy_of_a_tool_is_equal_to_it_and_shares_nothing():
    field = {"anyOf": [{"type": "string", "enum": ["a"]}], "x-own": {"tags": ["b"]}}
    tool = ToolInfo(name="ship", description="Ship.", parameters={"properties": {"part": field}}, options={"c": [1]})
    before = tool.model_dump()
    copied = internals.quickly_copied([tool])[0].model_copy(deep=True)
    assert (copied.model_dump(), repr(copied)) == (before, repr(tool))
    part = copied.parameters.properties["part"]
    for each in (part.anyOf[0].enum, part.model_extra["x-own"]["tags"], copied.options["c"]):
        each.append("changed")
    part.description = "changed"
    assert tool.model_dump() == before
