"""The sandbox server: the program that runs inside a sandbox, and does all that touches the folder.

It is sent there as text, and runs on the sandbox's own Python (3.9 or later) with the standard library alone.
"""
