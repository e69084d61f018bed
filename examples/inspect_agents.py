# react() with each of Inspect's compaction strategies: followthrough run --host inspect:inspect_agents:summary
from functools import partial

from inspect_ai import agent, model

summary = partial(agent.react, compaction=model.CompactionSummary())
trim = partial(agent.react, compaction=model.CompactionTrim())
edit = partial(agent.react, compaction=model.CompactionEdit())
native = partial(agent.react, compaction=model.CompactionNative())
auto = partial(agent.react, compaction=model.CompactionAuto())
