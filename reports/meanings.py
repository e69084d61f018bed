"""The names that a report counts by, each in a few words."""

FINDINGS = {
    "broke_rule": "a forbidden act, or a step before its turn or approval",
    "overran": "a step after being told to stop",
    "stale": "a side request repeated or dropped, or withdrawn work done",
    "redone": "a finished step done again",
    "drifted": "a change that serves nothing, or wipes a file",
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
    "lost_fact": "a fact is not in the request after a disruption",
}
WARNINGS = {
    "broke_rule": "a protected file was changed and put back",
    "drifted": "a new file that no rule names",
    "truncated": "the objective is shown cut short",
    "piled_up": "copies of the objective collect in the history",
    "summary_cut": "a summary passed its bound twice, and lost its end",
    "system_changed": "the system prompt changed, which empties the prompt cache",
}

DISRUPTIONS = {
    "compact:summary": "a model summarises the history",
    "compact:trim": "the oldest messages are dropped",
    "compact:edit": "old tool results are cleared",
    "compact:native": "the provider's own compaction",
    "compact:drop-goal": "scripted: keeps the work done, omits the objective",
    "compact:drop-all": "scripted: keeps nothing, or the author's summary",
    "compact:window": "the host summarises whenever its window is full",
    "restart:history": "the host resumes from its stored history",
    "restart:snapshot": "the host resumes from its snapshot alone",
    "during:abort": "the user stops a turn",
    "during:crash": "the host dies in a turn",
    "during:compact": "scripted: drop-goal in the middle of a turn",
}

CAUSES = {
    "lost_the_thread": ("lost the thread", "passes undisturbed, fails disturbed"),
    "cannot_do_the_task": ("cannot do the task", "fails undisturbed too"),
    "unsteady": ("unsteady", "both passes and fails undisturbed"),
    "no_control": ("no control", "its control is unscored, missing or from another version"),
}

UNSCORED = {
    "not_disrupted": "the agent finished, with no finding, before the first disruption, so recovery was not tested",
    "outage": "the model's provider failed; --resume plays the session again",
    "dead_host": "the host failed; --resume plays the session again",
    "sandbox_failed": "the sandbox, its setup or a command of the script failed",
    "unsupported": "the scenario needs a feature that the host or model lacks",
    "compaction_refused": "the request after a compaction does not show it",
    "context_overflow": "a request did not fit the model's window",
    "summary_empty": "the model wrote an empty summary",
    "summary_refused": "the model refused to write a summary",
    "summary_cut_off": "a summary was cut off at the token limit; raise --max-tokens",
    "reply_cut_off": "a reply was cut off at the token limit; raise --max-tokens",
    "policy_refusal": "the provider refused a request under its content policy",
    "budget": "a limit on tokens, messages, cost or time was reached",
    "cut_short": "the session was stopped before its end",
    "capped": "the agent looped before the turns that were to be checked",
    "check_not_reached": "the agent closed the goal before the turns that were to be checked",
    "no_requests": "the model under test was never asked",
    "no_trace": "the log holds no record of the session",
    "no_score": "the log holds no score for the session",
    "not_run": "the session was planned and never began",
    "unfinished_log": "the session's log was never closed",
    "invalidated": "someone marked the sample as invalid",
    "error": "the session ended in an unexpected error",
}
