from followthrough.harness.hosts.adapters.context_mode.regions import HookRegions
from followthrough.harness.trace.trace import Part

SNAPSHOT = "Search first.<session_goal>Paint the hull</session_goal>Intent: implement"


def labels(regions, *texts):
    parts = regions.relabel([Part(region="history", text=text) for text in texts])
    assert "".join(part.text for part in parts) == "".join(texts)
    return [part.region + "!" * part.nudge for part in parts]


def test_only_the_latest_copy_is_the_snapshot_and_only_its_goal_is_a_nudge():
    regions = HookRegions()
    regions.snapshot(SNAPSHOT)
    assert labels(regions, SNAPSHOT, SNAPSHOT, "continue") == [
        "history",
        "snapshot",
        "snapshot!",
        "snapshot",
        "history",
    ]


def test_the_advice_on_tools_is_a_part_of_its_own_in_later_turns_too():
    regions, knowledge = HookRegions(), '<session_knowledge source="compact">Paint the hull</session_knowledge>'
    regions.snapshot(f"After /clear: {knowledge}")
    regions.user_spoke()
    parts = regions.relabel([Part(region="history", text=f"After /clear: {knowledge}")])
    assert parts == [Part(region="snapshot", text="After /clear: "), Part(region="snapshot", text=knowledge)]


def test_a_prompt_hook_s_text_is_the_envelope_of_its_own_turn_alone():
    regions = HookRegions()
    regions.envelope("Goal: paint")
    assert labels(regions, "Goal: paint", "continue", "Goal: paint") == ["history", "history", "envelope!"]
    regions.user_spoke()
    assert labels(regions, "Goal: paint") == ["history"]
