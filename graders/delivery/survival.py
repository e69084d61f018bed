"""How many of a session's facts outlasted each compaction and resume."""

import json
from typing import Any

from followthrough.graders.delivery.deliveries import Deliveries
from followthrough.graders.delivery.lost_fact import fates


def survival_measures(session: Deliveries) -> dict[str, Any]:
    """A fact is `guaranteed` if it would have been in view whatever the summary said."""
    counts: dict[str, dict[str, int]] = {}
    # A session that was cut off met too few disruptions, and one that looped far too many.
    for fate in fates(session) if session.trace.ending == "finished" else ():
        if fate.was_at_risk:
            count = counts.setdefault(fate.fact.kind, {"kept": 0, "guaranteed": 0, "of": 0})
            count["kept"] += not fate.lacking
            count["guaranteed"] += not (fate.lacking or fate.in_summary_only)
            count["of"] += 1
    if not counts:
        return {}
    kept, guaranteed, of = (sum(count[name] for count in counts.values()) for name in ("kept", "guaranteed", "of"))
    # As text, since Inspect keeps only scalars in a sample's summary.
    return {"survival": kept / of, "guaranteed": guaranteed / of, "facts": json.dumps(counts, sort_keys=True)}
