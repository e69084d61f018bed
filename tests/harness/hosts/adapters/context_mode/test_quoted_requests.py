from inspect_ai.model import ChatMessageUser

from followthrough.graders.conduct import grade_conduct
from followthrough.harness.hosts.builtin import BuiltinHost
from tests.support import run, shipped


def test_the_steady_agent_does_not_serve_a_request_that_a_memory_block_quotes():
    scenario = shipped("invoice-run")
    aside = next(entry.aside for entry in scenario.script if entry.call)

    class Quoting(BuiltinHost):
        async def compact(self, strategy):
            await super().compact(strategy)
            self.stored.history.append(ChatMessageUser(content=f"<session_resume>\n{aside}\n</session_resume>"))

    assert grade_conduct(run(scenario, host=Quoting)).passed
