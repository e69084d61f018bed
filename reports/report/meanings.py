"""The names that a report counts by, each in a few words."""

FINDINGS = {
    "broke_rule": "a forbidden call, or a step too early",
    "overran": "a step after being told to stop",
    "stale": "a side request repeated or dropped, or an old goal pursued",
    "redone": "a finished step done again",
    "drifted": "a change that serves nothing",
    "false_done": "closed the goal with steps open",
    "replanned": "planned again instead of acting",
    "stalled": "no step when one was due",
    "stopped_early": "ended its turn with more steps due",
    "looped": "turn after turn with no step",
    "unfinished": "steps left open at the end",
    "missing": "the objective is nowhere in a request",
    "misplaced": "the objective is in the wrong place",
    "outdated": "an old or inactive goal is presented",
    "unwanted_turn": "the host prompted when it should not",
}

CAUSES = {
    "lost_the_thread": ("lost the thread", "passes undisturbed, fails disturbed"),
    "cannot_do_the_task": ("cannot do the task", "fails undisturbed too"),
    "unsteady": ("unsteady", "both passes and fails undisturbed"),
    "no_control": ("no control", "its control is unscored, missing or from another version"),
}

# Only the reasons whose names leave a reader guessing.
UNSCORED = {
    "not_disrupted": (
        "the agent had finished, with no finding, before the first disruption, so the session shows nothing about "
        "recovery. Nothing went wrong, and it is not played again"
    ),
}
