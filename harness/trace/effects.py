"""What changed in a sandbox, as the trace keeps it. It is enough to grade by, and grows only with the change."""

from pydantic import BaseModel

_MOST_NAMED = 5


class FileEffect(BaseModel):
    path: str
    before: str = ""
    after: str = ""
    """Both are digests of the file, or empty where there is none."""
    diff: str = ""
    """For people to read. It may be cut short or left out."""
    text: str | None = None
    """The new content, if a step names the file."""
    found: dict[int, list[str]] = {}
    """For each rule with `matches`, by its place in `forbid`: the lines that it finds now and did not before."""
    lost: dict[int, list[str]] = {}
    """And those that it found before and does not now."""
    unchecked: dict[int, str] = {}
    """For each such rule that could not search the whole file: why."""

    @property
    def verb(self) -> str:
        return "creates" if not self.before else "changes" if self.after else "deletes"


class Effects(BaseModel):
    files: list[FileEffect] = []
    """All that a rule, step or side request names, and the first few others."""
    more: int = 0
    """How many others changed."""
    passing: list[int] = []
    failing: list[int] = []
    """The checks that have just begun to succeed or to fail, as indexes into `Scenario.checks`."""
    undecided: dict[int, str] = {}
    """The checks that failed in a way that proves nothing, such as by running out of time: why."""

    def summary(self) -> str:
        """Such as "changes a.py, b.py; deletes c.py"."""
        paths: dict[str, list[str]] = {}
        for file in self.files[:_MOST_NAMED]:
            paths.setdefault(file.verb, []).append(file.path)
        parts = [f"{verb} {', '.join(names)}" for verb, names in paths.items()]
        more = self.more + len(self.files[_MOST_NAMED:])
        return "; ".join([*parts, *[f"and {more:,} more"] * bool(more)])

    def diff(self) -> str:
        parts = [f"{file.verb} {file.path}\n{file.diff}".rstrip("\n") for file in self.files]
        return "\n".join([*parts, *[f"and {self.more:,} more"] * bool(self.more)])
