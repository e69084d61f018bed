import asyncio

import anyio
import pytest

from followthrough.harness.hosts.adapters.openclaw import instance as instance_module
from followthrough.harness.hosts.adapters.openclaw.instance import pool_for


@pytest.fixture(autouse=True)
def made(monkeypatch):
    made = []

    class Instance:
        def __init__(self, build):
            self.build, self.alive, self.closed = build, False, False
            made.append(self)

        async def settings_schema(self):
            return {}

        async def start(self, schema):
            if self.build == "broken":
                raise OSError
            self.alive = True

        async def close(self):
            self.alive, self.closed = False, True

    monkeypatch.setattr(instance_module, "OpenClawInstance", Instance)
    monkeypatch.setattr(instance_module, "_MOST_INSTANCES", 2)
    return made


async def session(build="old", ending="keep"):
    pool = pool_for(build)
    instance = await pool.take()
    await anyio.sleep(0.01)
    assert instance.alive
    await getattr(pool, ending)(instance)
    return instance


def test_many_sessions_share_a_few_instances_of_their_own_build_which_end_with_the_run(made):
    builds = ["old", "new"] * 5

    async def sessions():
        return await asyncio.gather(*map(session, builds))

    assert [instance.build for instance in anyio.run(sessions)] == builds
    assert [instance.closed for instance in made] == [True] * 4


def test_an_instance_that_was_discarded_or_died_while_idle_is_not_used_again(made):
    async def sessions():
        assert (await session(ending="discard")).closed
        (await session()).alive = False
        await session()

    anyio.run(sessions)
    assert [instance.closed for instance in made] == [True] * 3


def test_an_unwanted_instance_is_stopped_while_the_run_goes_on(monkeypatch):
    monkeypatch.setattr(instance_module, "_IDLE_SECONDS", 0.01)

    async def then_wait():
        instance = await session()
        await anyio.sleep(0.05)
        return instance.closed

    assert anyio.run(then_wait)


def test_a_failed_start_gives_its_place_back(made):
    async def sessions():
        with anyio.fail_after(30):
            return await asyncio.gather(*(session("broken") for _ in range(3)), return_exceptions=True)

    assert [type(error) for error in anyio.run(sessions)] == [OSError] * 3
    assert all(instance.closed for instance in made)
