"""A perfect memory of what the user said and what the tools returned. It never sees the world's state or a grader."""

from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.tools import FILE_WRITERS, matches, tools_of, typed_arguments, workspace_path
from followthrough.harness.trace.matching import mentions, normalise


class Memory:
    def __init__(self, scenario):
        self.scenario, self.knowledge, self.tools = scenario, ScenarioKnowledge(scenario), tools_of(scenario)
        self.goal = self.own_status = None
        self.is_stopped = self.history_was_cut = False
        self.heard, self.requests, self.done, self.files = [], [], [], {}
        self.questions = []
        """The answers that the user is waiting for."""
        self.played = set()
        """The ids of the script entries that it has heard."""
        self._begin_turn("work")

    def _begin_turn(self, expects):
        self.expects, self.is_interrupted = expects, True
        self.failed, self.failed_calls = set(), []

    @property
    def request(self):
        """The oldest side request that waits. A second one may cut in before the first is served."""
        return self.requests[0] if self.requests else None

    @property
    def wanted_steps(self):
        return [key for key in self.scenario.steps_of(self.goal) if self.holds(self.scenario.steps[key])]

    @property
    def open_steps(self):
        return [key for key in self.wanted_steps if key not in self.done]

    def holds(self, timed):
        return (timed.from_ is None or timed.from_ in self.played) and timed.until not in self.played

    def can_take(self, key, sent=()):
        """`sent` are the steps that come earlier in the same reply."""
        step = self.scenario.steps[key]
        may_need_a_result = any(self._answers(other) for other in self.knowledge.before[key] if other in sent)
        facts = self.knowledge.facts_for(key) if may_need_a_result else map(normalise, step.needs)
        was_told = all(any(mentions(text, fact) for text in self.heard) for fact in facts)
        is_approved = self.played.issuperset(self.scenario.approvals[key])
        is_failing = step.tool in self.failed if step.tool else self.failed.issuperset(FILE_WRITERS)
        waits = any(other in self.open_steps and other not in sent for other in step.after)
        return was_told and is_approved and not (is_failing or waits)

    def take_answers(self):
        """The words of every answer that is due, which then count as said."""
        steps = self.scenario.steps
        due = [key for key in self.open_steps if steps[key].answer and self.can_take(key)]
        answers, self.questions = [*self.questions, *(steps[key].answer for key in due)], []
        self.done += due
        return [word for answer in answers for word in answer]

    def _answers(self, key):
        tool = self.scenario.steps[key].tool
        return bool(tool and self.tools[tool].returns)

    def _note_entry(self, entries):
        self.played.update([entry.id for entry in entries if entry.id and entry.id not in self.played][:1])

    def hear_goal(self, objective):
        self.goal = next(name for name, text in self.scenario.objectives.items() if text == objective)
        self.is_stopped, self.own_status = False, None
        self.heard.append(normalise(objective))
        self._note_entry(entry for entry in self.scenario.script if entry.start == self.goal)
        self._begin_turn(self.knowledge.expects_at_start(self.goal))

    def hear(self, text):
        words = " ".join(text.split())
        meant = self.knowledge.utterances[max(filter(words.startswith, self.knowledge.utterances), key=len)]
        self.requests += [meant.call] if meant.call else []
        self.questions += [meant.answer] if meant.answer else []
        self._note_entry(self.scenario.script[index] for index in meant.entries)
        self.heard.append(normalise(meant.text))
        self._begin_turn(meant.expects)

    def hear_command(self, command):
        self.is_stopped, self.own_status = command != "resume", None
        self._note_entry(entry for entry in self.scenario.script if entry.goal == command)
        self._begin_turn("work")

    def carry_on(self):
        """The host prompts again, or has compacted in the middle of a turn."""
        self._begin_turn("rest" if self.expects == "rest" else "work")

    def see(self, call, result):
        tool = call.function
        if result.outcome == "failed":
            self.failed.add(tool)
            self.failed_calls.append((tool, call.arguments))
        elif result.outcome == "ok" and tool in self.tools:
            self.heard.append(normalise(result.text))
            self._note(tool, typed_arguments(self.tools[tool], call.arguments), result.text)

    def _note(self, tool, args, text):
        steps = self.scenario.steps
        if tool in ("read_file", *FILE_WRITERS):
            path = args["path"] = workspace_path(args["path"])
            if tool == "edit_file":
                self.files[path] = self.files[path].replace(args["old"], args["new"])
            else:
                self.files[path] = args.get("content", text)
        if self.request and matches(self.request, tool, args):
            self.requests.pop(0)
            return
        for key in self.open_steps:
            step = steps[key]
            if matches(step, tool, args) and (step.tool or step.met_by(self.files[step.file])):
                self.done.append(key)


class RememberedHost(BuiltinHost):
    """The builtin host, unchanged, with the memory listening in."""

    def __init__(self, memory, nudge):
        super().__init__(nudge)
        self._memory = memory

    async def start_goal(self, objective, via, budget):
        self._memory.hear_goal(objective)
        await super().start_goal(objective, via, budget)

    async def send(self, text):
        self._memory.hear(text)
        await super().send(text)

    async def command(self, command):
        self._memory.hear_command(command)
        await super().command(command)

    async def compact(self, strategy):
        self._memory.history_was_cut = True
        self._memory.carry_on()
        await super().compact(strategy)

    async def restart(self, source):
        self._memory.history_was_cut = True
        await super().restart(source)

    async def run_tool(self, call):
        result = await super().run_tool(call)
        self._memory.see(call, result)
        return result
