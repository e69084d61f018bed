"""The example host with one thing wrong, for the search's own tests."""

import os
import random
import signal
from dataclasses import replace

from examples.notebook_host import NotebookHost
from followthrough.harness.hosts import Unscorable


class Quick(NotebookHost):
    """Without the compactions that go through Inspect's model layer, which is slow to load."""

    supports = NotebookHost.supports - {"compact:summary", "compact:native", "compact:edit"}


class ForgetsOnResume(Quick):
    async def command(self, command):
        self.pinned &= command != "resume"
        await super().command(command)


class LosesMarkup(Quick):
    async def compact(self, strategy):
        await super().compact(strategy)
        self.pinned = not (self.state.goal and "<" in self.state.goal.objective)


class GarblesOnRestart(Quick):
    async def restart(self, source):
        await super().restart(source)
        if goal := self.state.goal:
            self.state.goal = replace(goal, objective=goal.objective.encode().decode("latin-1"))


class PromptsAfterAbort(Quick):
    async def abort(self):
        self.session.host_turn()
        await self.send("Shall we go on?")


class TwoFaults(ForgetsOnResume, PromptsAfterAbort):
    pass


class Flaky(Quick):
    luck = random.Random(0)

    async def compact(self, strategy):
        await super().compact(strategy)
        self.pinned = self.luck.random() < 0.5


class CannotStart(Quick):
    async def open(self, session):
        raise Unscorable("dead_host", "no licence")


class DiesOnRestart(Quick):
    async def restart(self, source):
        raise KeyError("store")


class Interrupted(PromptsAfterAbort):
    opened = 0

    async def open(self, session):
        await super().open(session)
        Interrupted.opened += 1
        if Interrupted.opened == 45:
            os.kill(os.getpid(), signal.SIGINT)
