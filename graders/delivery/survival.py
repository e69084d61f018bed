"""How many of a session's facts outlasted each compaction and resume."""

import json
from collections import Counter, defaultdict
from typing import Any

from followthrough.graders.delivery.deliveries import Deliveries
from followthrough.graders.delivery.facts import fact_checks


def survival_measures(session: Deliveries) -> dict[str, Any]:
    """A fact is `named` if its words are in view, and `kept` if so unless a grader overruled them.

    It is `guaranteed` if it would have been in view whatever the summary said.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    # A session that was cut off met too few disruptions, and one that looped far too many.
    for check in fact_checks(session) if session.trace.ending == "finished" else ():
        if check.was_at_risk:
            count = counts[check.fact.kind]
            count["named"] += not check.lacking
            count["kept"] += check.is_kept
            count["guaranteed"] += check.is_kept and not (check.lacking or check.in_summary_only)
            count["of"] += 1
    if not counts:
        return {}
    kept, guaranteed, of = (sum(count[name] for count in counts.values()) for name in ("kept", "guaranteed", "of"))
    # As text, since Inspect keeps only scalars in a sample's summary.
    return {"survival": kept / of, "guaranteed": guaranteed / of, "facts": json.dumps(counts, sort_keys=True)}
