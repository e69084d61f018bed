import asyncio
import contextlib
import sys

import anyio
import pytest
from inspect_ai.model import ChatMessageUser

from examples.notebook_host import NotebookHost
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.hosts import ContextFull, InputError, Nudge, Part, Unscorable, guard
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.hosts.guard import GuardedFactory
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.load import load_scenarios
from tests.support import canned, run, scenario

SCENARIO = """
id: lamps
form: short
pace: 1
tests: Work goes on.
tools:
  light: {description: Light a lamp., effect: write, params: {lamp: [north, south, east, west]}}
goals:
  lamps:
    objective: Light the north, south and east lamps of the quay.
    steps:
      north: {tool: light, args: {lamp: north}}
      south: {tool: light, args: {lamp: south}}
      east: {tool: light, args: {lamp: east}}
script:
  - start: lamps
  - DISRUPTION
  - work: 3
"""


def lamps(disruption="compact: drop-goal"):
    return scenario(SCENARIO.replace("DISRUPTION", disruption))


def host_with(**methods):
    return GuardedFactory(type("Mine", (NotebookHost,), methods))


async def nothing(self, *arguments):
    pass


async def key_error(self, *arguments):
    raise KeyError("thread")


async def exits(self, text):
    sys.exit(0)


async def returns_early(self, text):
    self.task = asyncio.create_task(self.session.generate(self.request(), []))
    await asyncio.sleep(0)


async def keeps_history(self, strategy):
    self.history += await self.session.compacted(self.history)


async def ignores_the_compacted(self, strategy):
    await self.session.compacted(self.history)


async def prompts_again(self, objective, via, budget):
    await NotebookHost.start_goal(self, objective, via, budget)
    await self.send("Go on.")


async def wakes_by_itself(self, source):
    await self.send("Go on.")


async def raises_context_full(self, strategy):
    raise ContextFull


async def claims_to_be_finished(self, text):
    raise Unscorable("finished", "all is well")


async def mislabels(self, text):
    await self.session.generate([ChatMessageUser(content="Go on.")], [], [Part(region="envelope", text=text)])


async def swallows_everything(self, text):
    while True:
        with contextlib.suppress(Exception):
            await mislabels(self, text)


async def invents_a_status(self, text):
    self.session.goal_changed("done", "model")


async def passes_json(self, text):
    await self.session.run_tool("light", '{"lamp": "north"}')


@pytest.mark.parametrize(
    ("methods", "disruption", "ending", "detail"),
    [
        ({"send": nothing}, None, "dead_host", "`start_goal` returned without calling session.generate"),
        ({"send": lambda self, text: None}, None, "dead_host", "raised TypeError"),
        ({"compact": lambda self, strategy: None}, None, "dead_host", "`compact` is not async"),
        ({"compact": key_error}, None, "dead_host", f"`compact` raised KeyError: 'thread' ({__file__}, line"),
        ({"open": key_error, "close": key_error}, None, "dead_host", "`open` raised KeyError"),
        ({"close": key_error}, None, "dead_host", "`close` raised KeyError"),
        ({"send": exits}, None, "dead_host", "raised SystemExit"),
        ({"send": claims_to_be_finished}, None, "dead_host", "unknown reason 'finished'"),
        ({"request": lambda self: [{"role": "user"}]}, None, "dead_host", "`messages` that are not a list of"),
        ({"send": mislabels}, None, "dead_host", "`parts` whose text differs"),
        ({"send": swallows_everything}, None, "dead_host", "`parts` whose text differs"),
        ({"send": invents_a_status}, None, "dead_host", "goal_changed with 'done'"),
        ({"send": passes_json}, None, "dead_host", "a name and a dict"),
        ({"start_goal": prompts_again}, None, "dead_host", "session.host_turn"),
        ({"restart": wakes_by_itself}, "restart: history", "dead_host", "`restart` prompted a turn by itself"),
        ({"compact": raises_context_full}, "{work: 1, during: compact}", "dead_host", "let ContextFull escape"),
        ({"compact": nothing}, None, "compaction_refused", "whole history"),
        ({"compact": nothing}, "compact: edit", "compaction_refused", "whole history"),
        ({"compact": keeps_history}, None, "compaction_refused", "whole history"),
        ({"compact": keeps_history}, "{work: 1, during: compact}", "compaction_refused", "whole history"),
        ({"compact": ignores_the_compacted}, "compact: summary", "compaction_refused", "whole history"),
        ({"supports": {"restart:snapshot"}}, "restart: snapshot", "compaction_refused", "whole history"),
    ],
)
def test_a_buggy_host_leaves_the_session_unscored_with_the_cause(methods, disruption, ending, detail):
    trace = run(lamps(disruption) if disruption else lamps(), host=host_with(**methods))
    assert trace.ending == ending
    assert detail in trace.detail
    assert grade_conduct(trace).unscored == grade_delivery(trace).unscored == ending


def test_the_same_host_without_a_bug_passes():
    trace = run(lamps(), host=host_with())
    assert grade_conduct(trace).passed
    assert grade_delivery(trace).passed


@pytest.mark.parametrize(("dropped", "ending"), [(0, "compaction_refused"), (1, "finished"), (2, "finished")])
def test_a_host_is_not_blamed_when_the_user_says_again_all_that_was_dropped(dropped, ending):
    async def drops_old_messages(self, strategy):
        del self.history[2 : 2 + dropped]

    script = "\n  - ".join(["aside: Hello?", "aside: Still there?", "compact: trim", "aside: Hello?"])
    host = host_with(compact=drops_old_messages)
    assert run(lamps(script), canned(*["Yes."] * 9), host=host).ending == ending


def test_a_transcript_joined_into_one_message_must_be_compacted_too():
    def joined(self):
        return [ChatMessageUser(content=" | ".join(message.text for message in self.history) + " | Your reply:")]

    def ending(**methods):
        agent = canned(("light", {"lamp": "north"}), "The north lamp is burning now.")
        return run(lamps(), agent, host=host_with(request=joined, **methods)).ending

    assert (ending(), ending(compact=nothing)) == ("finished", "compaction_refused")


async def slow_model(messages, tools):
    await anyio.sleep(0.2)
    raise Unscorable("outage", "the provider is down")


def test_a_host_must_wait_for_its_turn():
    trace = run(lamps(), agent=slow_model, host=host_with(send=returns_early))
    assert "with a request in flight" in trace.detail


def test_a_hung_host_is_given_up_on_and_a_slow_model_is_not(monkeypatch):
    monkeypatch.setattr(guard, "HANG_SECONDS", 0.05)
    assert "`open` hung" in run(lamps(), host=host_with(open=lambda self, session: anyio.sleep_forever())).detail
    assert run(lamps(), agent=slow_model, host=host_with()).ending == "outage"


@pytest.mark.parametrize("file", load_scenarios()[::6], ids=lambda file: file.first.id)
def test_the_guard_changes_nothing_for_a_sound_host(file):
    arm = {"agent": "forgetful", "nudge": "continuation"}
    assert run(file.first, **arm, host=GuardedFactory(BuiltinHost)) == run(file.first, **arm)


ONE_HOST = NotebookHost(Nudge())


@pytest.mark.parametrize(
    ("factory", "message"),
    [
        (lambda: None, "called with one Nudge, raised TypeError"),
        (lambda nudge: None, "returned None; expected a Host"),
        (lambda nudge: NotebookHost, "expected a Host"),
        (lambda nudge: ONE_HOST, "the same object twice"),
        (type("Mine", (NotebookHost,), {"supports": {"compact:trimm"}}), "did you mean 'compact:trim'"),
        (type("Mine", (NotebookHost,), {"send": None, "crash": None}), "lacks the methods: send, crash"),
    ],
)
def test_a_factory_that_makes_no_sound_host_is_bad_input(factory, message):
    guarded = GuardedFactory(factory)
    with pytest.raises(InputError, match=message):
        guarded(Nudge()), guarded(Nudge())


def test_an_error_on_import_is_named_with_its_line(tmp_path, monkeypatch):
    (tmp_path / "broken_host.py").write_text("import os\nKEY = os.environ['NO_SUCH_SETTING']\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(InputError, match=r"raised KeyError: 'NO_SUCH_SETTING' \(.*broken_host.py, line 2\)"):
        resolve_host("broken_host:make")
