from followthrough.harness.hosts.adapters.codex.regions import CodexRegions

OBJECTIVE = {"type": "function_call_output", "id": "o", "name": "goal_objective", "output": "Ship it"}
RESULT = {"type": "function_call_output", "call_id": "1", "output": "Ship it"}


def user(text, source=None):
    text = f'<codex_internal_context source="{source}">{text}' if source else text
    return {"role": "user", "content": [{"type": "input_text", "text": text}]}


def labels(regions, *items):
    return [(part.region, part.nudge) for part in regions.label({"instructions": "Be brief.", "input": list(items)})]


def test_what_codex_adds_is_the_envelope_of_its_turn_and_history_after():
    regions, items = CodexRegions(), [user("Go"), OBJECTIVE, user("Continue", "goal"), RESULT]
    first = [("system", False), ("history", False), ("envelope", True), ("envelope", True), ("result", False)]
    assert labels(regions, *items) == labels(regions, *items) == first
    regions.new_turn()
    assert labels(regions, *items)[2:4] == [("history", True), ("history", True)]


def test_what_a_compaction_keeps_is_the_snapshot_until_the_goal_changes():
    regions = CodexRegions()
    regions.compacting([user("Go"), OBJECTIVE])
    assert labels(regions, user("Go"), OBJECTIVE)[1:] == [("history", False), ("snapshot", True)]
    assert labels(regions, OBJECTIVE, user("User cleared the goal.", "user_goal"))[1] == ("history", True)
    assert labels(regions, OBJECTIVE, {"type": "function_call", "name": "update_goal"})[1] == ("history", True)


def test_the_notice_of_a_spent_budget_does_not_present_the_goal_that_it_quotes():
    notice = user("\nThe active thread goal has reached its token budget.\n<objective>Ship it</objective>", "goal")
    assert labels(CodexRegions(), notice)[1] == ("history", True)
