import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner
from inspect_ai.model import ChatMessageUser

from examples.notebook_host import NotebookHost
from followthrough.cli.main import main
from followthrough.harness.hosts import FEATURES, InputError, Nudge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.hosts.conformance import advice_for, check_host


def failures(factory):
    return {result.name: result.detail for result in check_host(factory) if result.outcome == "failed"}


def test_the_builtin_host_conforms():
    assert {result.outcome for result in check_host(BuiltinHost)} == {"passed"}


def test_a_host_that_knows_every_nudge_but_pin_conforms():
    assert not failures(lambda nudge: BuiltinHost(replace(nudge, kinds=nudge.kinds - {"pin"})))


class Plain(NotebookHost):
    supports = frozenset()


def test_a_host_with_no_features_conforms_and_learns_what_was_left_out():
    results = {result.name: result for result in check_host(Plain)}
    assert not [name for name, result in results.items() if result.outcome == "failed"]
    assert {results[feature].outcome for feature in FEATURES} == {"skipped"}
    assert "cannot apply" in results["nudge system"].detail


class HidesObjective(Plain):
    async def start_goal(self, objective, via, budget):
        await self.send("Begin.")


class DropsUserText(Plain):
    async def send(self, text):
        await super().send(text if text.startswith("/") else "Next.")


class Endless(Plain):
    async def send(self, text):
        while True:
            await super().send(text)
            self.session.host_turn()


class OffersNoTools(Plain):
    async def open(self, session):
        generate, self.session = session.generate, session
        session.generate = lambda messages, tools: generate(messages, tools[1:])


class RunsCallsTwice(Plain):
    async def run_tool(self, call):
        await super().run_tool(call)
        return await super().run_tool(call)


class LosesArguments(Plain):
    async def run_tool(self, call):
        return await super().run_tool(replace(call, arguments={}) if "page" in call.arguments else call)


class HidesResults(Plain):
    async def run_tool(self, call):
        result = await super().run_tool(call)
        return "Done." if call.function == "look_up_permit" else result


class HidesErrors(Plain):
    async def run_tool(self, call):
        result = await super().run_tool(call)
        return "Done." if result.startswith("Error") else result


def labelling(role, region):
    class Mislabels(Plain):
        def request(self):
            relabel = {"metadata": {"region": region}}
            return [
                message.model_copy(update=relabel)
                if message.role == role and "harbour" not in message.text
                else message
                for message in super().request()
            ]

    return Mislabels


class HidesStatusChanges(Plain):
    async def run_tool(self, call):
        return "Done." if call.function == "update_goal" else await super().run_tool(call)


class KnowsNoGoal(Plain):
    async def run_tool(self, call):
        return "No goal is set." if call.function == "get_goal" else await super().run_tool(call)


def sharing_notes():
    notes = []

    class SharesNotes(Plain):
        async def close(self):
            notes[:] = [ChatMessageUser(content=f"Last time: {self.state.goal.objective}")]

        def request(self):
            return [*notes, *super().request()]

    return SharesNotes


@pytest.mark.parametrize(
    ("host", "check", "message"),
    [
        (HidesObjective, "turns", "lacks the objective"),
        (DropsUserText, "turns", "never reaches the model"),
        (Endless, "turns", "should_yield"),
        (OffersNoTools, "tools", "not offered look_up_permit"),
        (RunsCallsTwice, "tools", "run each call once"),
        (LosesArguments, "tools", "arguments were changed"),
        (HidesResults, "tools", "result is not shown"),
        (HidesErrors, "tools", "error is not shown"),
        (labelling("tool", "snapshot"), "labels", "result is labelled snapshot"),
        (labelling("user", "envelope"), "labels", "earlier turn is labelled envelope"),
        (HidesStatusChanges, "goal tools", "goal_changed"),
        (KnowsNoGoal, "goal tools", "get_goal's answer"),
        (sharing_notes(), "fresh sessions", "from the one before"),
    ],
)
def test_each_check_catches_its_own_fault_alone(host, check, message):
    found = failures(host)
    assert list(found) == [check]
    assert message in found[check]


def test_every_nudge_that_is_accepted_and_ignored_is_caught():
    # It never loses its history, so it has nothing to pin.
    required = set(Nudge.KINDS) - {"pin", "notes", "recall"}
    assert set(failures(lambda nudge: Plain(Nudge()))) == {f"nudge {kind}" for kind in required}


class OnlyClaims(Plain):
    supports = FEATURES

    async def start_goal(self, objective, via, budget):
        await super().start_goal(objective if via == "/goal start" else "See above.", via, budget)

    async def command(self, command):
        raise NotImplementedError

    async def compact(self, strategy):
        pass

    async def restart(self, source):
        if source == "history":
            self.history = []

    async def abort(self):
        self.history = []


def test_every_feature_that_is_declared_and_broken_is_caught():
    found = failures(OnlyClaims)
    assert set(found) & FEATURES == FEATURES - {"via:/goal start"}
    assert "whole history again" in found["compact:trim"]
    assert "earlier turns are gone" in found["during:crash"]
    assert "'limited', 'budget'" in found["budget"]


def test_a_factory_that_makes_no_host_is_bad_input():
    with pytest.raises(InputError, match="returned None"):
        check_host(lambda nudge: None)


@pytest.mark.parametrize(
    ("factory", "status", "line"),
    [
        ("Good", 0, "0 failed"),
        ("Silent", 1, "failed  turns: the host's `start_goal` returned without calling session.generate"),
        ("Absent", 2, "unknown factory 'Absent'"),
    ],
)
def test_the_command_s_exit_status(tmp_path, monkeypatch, factory, status, line):
    (tmp_path / "checked_host.py").write_text(
        "from examples.notebook_host import NotebookHost\n"
        "class Good(NotebookHost):\n    supports = {'goal:pause'}\n"
        "class Silent(Good):\n    async def send(self, text): pass\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    result = CliRunner().invoke(main, ["hosts", "check", f"checked_host:{factory}"])
    del sys.modules["checked_host"]
    assert (result.exit_code, line in result.output) == (status, True), result.output


class Trips(Plain):
    async def send(self, text):
        raise KeyError("loose wire")


def test_a_failure_comes_with_its_mend_and_on_request_its_traceback():
    spec = f"{__name__}:Trips"
    plain, traced = (CliRunner().invoke(main, ["hosts", "check", spec, *more]).output for more in ([], ["--traceback"]))
    assert "To mend it, put the text" in plain
    assert ['raise KeyError("loose wire")' in output for output in (plain, traced)] == [False, True]


def test_every_check_has_a_mend():
    assert all(advice_for(result.name) for result in check_host(Plain))
