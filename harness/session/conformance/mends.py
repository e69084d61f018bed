"""What to change in a host that fails a check."""

_OR_DROP = ", or take the feature out of `supports`"
_MENDS = {
    "turns": "put the text of `start_goal` and `send` in the history, and ask the model until a reply has no calls",
    "tools": "offer all of session.tools, pass each call to session.run_tool once and unchanged, and show its text",
    "labels": 'send a result as a tool message, and set metadata["region"] only on what the host itself adds',
    "goal tools": "answer get_goal with the objective, and report update_goal with session.goal_changed",
    "fresh sessions": "keep the history on the host's instance, not in a class attribute, a global or a fixed file",
    "nudge": "add the nudge's text to the requests, or raise InputError for it in the factory",
    "budget": f"count each reply's tokens, and report a spent budget with session.goal_changed{_OR_DROP}",
    "via": f"show the objective whatever `via` is{_OR_DROP}",
    "goal": f"apply it in `command`, where only `resume` runs a turn{_OR_DROP}",
    "compact": f"in `compact`, replace the history with `await session.compacted(history)`{_OR_DROP}",
    "restart:history": f"in `restart`, load all earlier turns again{_OR_DROP}",
    "restart:snapshot": f"in `restart`, drop the history and keep only what the host has stored{_OR_DROP}",
    "during:compact": f"catch ContextFull around session.generate, compact, and ask again{_OR_DROP}",
    "during": f"store each message as it comes, so that a turn which is cut off loses no earlier one{_OR_DROP}",
}


def mend_for(check: str) -> str:
    return _MENDS.get(check) or _MENDS[check.replace(" ", ":").partition(":")[0]]
