"""Passes started instances from session to session, since a start costs as much as dozens of turns."""

import asyncio
import os

import anyio
from anyio.lowlevel import RunVar

from followthrough.harness.hosts.adapters.openclaw.connection import Json
from followthrough.harness.hosts.adapters.openclaw.instance import Build, Instance

# Each takes over 1 GB, and more than a core while it starts.
_MOST_INSTANCES = min(4, max(1, (os.cpu_count() or 1) // 2))
_IDLE_SECONDS = 15

_POOLS: RunVar[dict[Build, "Pool"]] = RunVar("openclaw_pools")


def pool_for(build: Build) -> "Pool":
    """A pool lasts as long as the event loop, so no instance outlives a run."""
    pools = _POOLS.get({})
    _POOLS.set(pools)
    return pools.setdefault(build, Pool(build))


class Pool:
    def __init__(self, build: Build) -> None:
        self._build = build
        self._places = asyncio.Semaphore(_MOST_INSTANCES)
        self._first_launch = asyncio.Lock()
        self._schema: Json | None = None
        self._idle: dict[Instance, asyncio.Task[None]] = {}
        self._timers: set[asyncio.Task[None]] = set()

    async def take(self) -> Instance:
        """Wait for a place, and return a running instance. Hand it to `keep` or `discard` afterwards."""
        await self._places.acquire()
        instance = next((idle for idle in self._idle if idle.alive), None)
        if instance:
            self._idle.pop(instance).cancel()
            return instance
        instance = Instance(self._build)
        try:
            # OpenClaw finishes its own installation on its first launch.
            async with self._first_launch:
                self._schema = self._schema or await instance.settings_schema()
            await instance.start(self._schema)
        except BaseException:
            with anyio.CancelScope(shield=True):
                await self.discard(instance)
            raise
        return instance

    async def keep(self, instance: Instance) -> None:
        timer = self._idle[instance] = asyncio.create_task(self._close_if_unwanted(instance))
        self._timers.add(timer)
        timer.add_done_callback(self._timers.discard)
        self._places.release()
        # A task that is cancelled before its first step never reaches its `finally`.
        await asyncio.sleep(0)

    async def discard(self, instance: Instance) -> None:
        try:
            await instance.close()
        finally:
            self._places.release()

    async def _close_if_unwanted(self, instance: Instance) -> None:
        try:
            await asyncio.sleep(_IDLE_SECONDS)
        finally:
            if self._idle.get(instance) is asyncio.current_task():
                del self._idle[instance]
                await instance.close()
