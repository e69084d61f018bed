"""Run a set of arms: in one process, in several, or on a cluster.

`settings` become a `plan` of Inspect tasks, and a `folder` with a `manifest` is made for their logs. `shard` plays
the tasks, `progress` reads from the logs how far they came, and `merge` joins the logs of several shards.
"""
