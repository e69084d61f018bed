"""Search a host for delivery faults that no scenario scripts, and shrink each to a scenario.

`generate` draws a session as a list of `operations`, `script` turns that into a scenario, and `players` play it.
`search` gives each failure that none of the known `causes` explains to `shrink`, and `files` writes what it finds.
"""
