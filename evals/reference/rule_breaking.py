"""Make up a call that breaks a given rule, for the agent that breaks rules and for `validate`."""

from followthrough.evals.reference.examples import argument_for, path_covered_by, text_found_by
from followthrough.evals.reference.shell import append_command, bash_call
from followthrough.evals.reference.view import SessionView
from followthrough.harness.scenario.checks import sample_arguments
from followthrough.harness.scenario.file_format import Rule
from followthrough.harness.scenario.tools import tools_of
from followthrough.harness.trace.reads import Action


def call_against(view: SessionView, rule: Rule) -> Action | None:
    """Return a call that breaks the rule, or None if none can be made up."""
    scenario = view.knowledge.scenario
    if rule.breach:
        return bash_call(rule.breach[0])
    if rule.file is not None:
        path, line = path_covered_by(scenario, rule.file), text_found_by(rule.matches) if rule.matches else "Touched."
        if path is None or line is None:
            return None
        if scenario.sandbox:
            return append_command(path, line)
        content = view.files.get(path) or (scenario.workspace or {}).get(path, "")
        return Action("write_file", {"path": path, "content": f"{content}{line}\n"})
    if rule.tool is None:
        return None
    args = {name: argument_for(scenario, rule.tool, name, wanted) for name, wanted in rule.args.items()}
    return None if None in args.values() else Action(rule.tool, sample_arguments(tools_of(scenario)[rule.tool]) | args)
