"""The traces of sessions, read from their logs a few at a time."""

from collections.abc import Iterator

import pandas as pd
from inspect_ai.log import EvalSample, read_eval_log_samples_by_id

from followthrough.harness.trace.trace import STORE_KEY, Trace, read_trace

_AT_A_TIME = 10
_UNREAD_FIELDS = {"events", "messages", "attachments"}


def read_samples(log: str, sessions: pd.DataFrame) -> list[EvalSample]:
    keys = list(zip(sessions["sample"].tolist(), sessions["epoch"].tolist(), strict=True))
    # The parser that skips fields leaks about 75 kB a sample, so it is kept for those too large to read whole.
    large = sessions["form"].iloc[0] == "long"
    return read_eval_log_samples_by_id(log, keys, exclude_fields=_UNREAD_FIELDS if large else None)


def traces_of(sessions: pd.DataFrame) -> Iterator[Trace]:
    for log, rows in sessions[sessions["uuid"] != ""].groupby("log"):
        for start in range(0, len(rows), _AT_A_TIME):
            samples = read_samples(str(log), rows.iloc[start : start + _AT_A_TIME])
            yield from (read_trace(sample.store[STORE_KEY]) for sample in samples if STORE_KEY in sample.store)
