"""The host prompts a turn while the goal is inactive, or after the user's abort."""

from collections.abc import Iterator

from followthrough.graders.delivery.deliveries import Deliveries
from followthrough.graders.verdict import Finding


def unwanted_turn(session: Deliveries) -> Iterator[Finding]:
    for prompted in session.host_turns:
        # The user is still owed an answer to a turn that crashed, whatever the goal's status.
        if prompted.after_abort or not (prompted.standing.is_active or prompted.recovers):
            when = (
                "after the user's abort" if prompted.after_abort else f"while the goal was {prompted.standing.status}"
            )
            yield Finding("unwanted_turn", prompted.turn, f"the host prompted a turn {when}", prompted.event)
