"""What each finding, warning, disruption, cause of failure and unscored reason means, in a few words for users."""

from followthrough.graders import conduct, delivery

FINDINGS = {rule.kind: rule.meaning for rule in (*conduct.RULES, *delivery.RULES)}
WARNINGS = {rule.kind: rule.meaning for rule in (*conduct.WARNINGS, *delivery.WARNINGS)}

LOST_PROBES = {
    "asked": "the agent asked the user for an item that it had been given",
    "skipped": "the agent left out an action that an earlier item called for",
    "wrong": "the agent acted against an earlier item",
}

DISRUPTIONS = {
    "compact:summary": "a model summarises the history",
    "compact:trim": "the oldest messages are dropped",
    "compact:edit": "old tool results are cleared",
    "compact:native": "the provider's own compaction",
    "compact:drop-goal": "a forced loss: keeps the work done, omits the objective",
    "compact:drop-all": "a forced loss: keeps nothing, or the author's summary",
    "compact:window": "the host summarises whenever its window is full",
    "restart:history": "the host resumes from its stored history",
    "restart:snapshot": "the host restarts without the history",
    "during:abort": "the user stops a turn",
    "during:crash": "the host dies in a turn",
    "during:compact": "a forced loss: drop-goal in the middle of a turn",
}

ODDITIES = {
    "no_summary": "compacted without a summary",
    "summary_unused": "asked for a summary, and left it out of its next request",
    "undone": (
        "sent its whole history again after a compaction, so it does not store what it has compacted; "
        "what it keeps after a compaction and a resume could not be measured"
    ),
}

CAUSES = {
    "lost_the_thread": ("lost the thread", "passes undisturbed, fails disturbed"),
    "cannot_do_the_task": ("cannot do the task", "fails undisturbed too"),
    "unsteady": ("unsteady", "both passes and fails undisturbed"),
    "no_control": ("no control", "its control is unscored, missing or from another version"),
}

UNSCORED = {
    "not_disrupted": "the agent finished, with no finding, before the first disruption, so recovery was not tested",
    "not_measured": "a scripted model cannot read a model's summary, so its conduct says nothing",
    "paraphrased": "a model reworded the goal, and the scenario has no goal facts to look for in its summary",
    "no_probes": "no probe counts: no summary came after its item, or the host cut the item before the model saw it",
    "outage": "the model's provider failed; --resume plays the session again",
    "dead_host": "the host failed; --resume plays the session again",
    "agent_stopped": "the agent said that it ended a turn early, as at a limit of its own",
    "sandbox_failed": "the sandbox, its setup or a command of the script failed",
    "not_checked": "a rule or step could not be checked, as in a binary file or when a search ran out of time",
    "unsupported": "the scenario needs a feature that the host or model lacks",
    "tools_not_offered": "the model could not call the scenario's tools; the agent has to offer them",
    "compaction_refused": "the host did not carry out a compaction that the scenario needs",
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
    "grader_outage": "the grader's provider failed; score the log again",
    "grader_refused": "the grader refused to answer",
    "grader_limit": "the grader reached a limit on tokens or context",
    "unreadable_verdict": "the grader's answer was not the JSON that it was asked for",
    "quote_not_found": "the grader's quote is not in the session",
    "no_requests": "the model under test was never asked",
    "no_trace": "the log holds no record of the session",
    "no_score": "the log holds no score for the session",
    "not_run": "the session was planned and never began",
    "unfinished_log": "the session's log was never closed",
    "invalidated": "someone marked the sample as invalid",
    "error": "the session ended in an unexpected error",
}
