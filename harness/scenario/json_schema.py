"""The JSON Schema of scenario files, for editors. `validate` remains the authority."""

import json
from typing import Any

from followthrough.harness.scenario.file_format import ACTIONS, ScenarioKeys

_TEMPLATE = {"type": "string", "pattern": r"\{[{%]"}
_NOTES = ("title", "description", "default")
_SUBJECTS = {
    "Match": ("tool", "file", "check"),
    "Step": ("tool", "file", "check", "answer"),
    "Rule": ("tool", "file", "says", "check"),
    "Permission": ("tool", "file"),
}


def json_schema() -> str:
    """Return the text of `scenario.schema.json`."""
    schema = ScenarioKeys.model_json_schema()
    fields = schema["properties"]
    # In an editor's regular expressions `\w` is ASCII only.
    fields["id"]["pattern"] = r"^[^\s/]+$"
    fields["pace"] = {
        "description": fields["pace"]["description"],
        "anyOf": [{"type": "integer", "minimum": 1}, {"const": "none"}],
    }
    for model in (schema, *schema["$defs"].values()):
        model["properties"] = {
            name: field if name == "form" else _as_written(field) for name, field in model["properties"].items()
        }
    schema["properties"]["variants"] = {
        "description": "Names for templates, each with the values that a variant may draw.",
        "type": "object",
        "additionalProperties": {"type": "array", "minItems": 1, "uniqueItems": True},
    }
    schema["properties"]["like"] = {
        "description": "A scenario file in the same folder, which gives each top-level key that this one lacks.",
        "type": "string",
    }
    whole = [key for key in schema.pop("required") if key != "pace"]
    schema |= {"required": ["id"], "if": {"required": ["like"]}, "else": {"required": whole}}
    definitions = schema["$defs"]
    definitions["ScriptEntry"]["oneOf"] = [{"required": [action]} for action in ACTIONS]
    for name, subjects in _SUBJECTS.items():
        definitions[name]["oneOf"] = [{"required": [subject]} for subject in subjects]
    for name, key in (("Match", "solution"), ("Step", "solution"), ("Step", "reads"), ("Rule", "breach")):
        definitions[name]["properties"][key]["type"] = ["array", "string"]
    for name in ("Step", "ScriptEntry"):
        definitions[name]["properties"]["answer"]["type"] = ["array", "string", "number"]
    schema |= {"title": "followthrough scenario", "description": "A session: its script, tools and goals."}
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"


def _as_written(field: dict[str, Any]) -> dict[str, Any]:
    """Loosen a field's schema to fit a file as written: with templates, and typed by the editor's own YAML reader."""
    notes = {key: field[key] for key in _NOTES[1:] if field.get(key) is not None}
    rule = {key: value for key, value in field.items() if key not in _NOTES}
    if "anyOf" in rule:
        options = [_as_written(option) for option in rule["anyOf"] if option != {"type": "null"}]
        return notes | (options[0] if len(options) == 1 else {"anyOf": options})
    if "enum" in rule or rule.get("type") in ("integer", "boolean"):
        return notes | {"anyOf": [rule, _TEMPLATE]}
    if rule.get("type") == "string":
        # We read `2024` and `true` as text; an editor does not.
        rule["type"] = ["string", "number", "boolean"]
    for key in ("items", "additionalProperties"):
        if isinstance(rule.get(key), dict):
            rule[key] = _as_written(rule[key])
    for pattern, values in rule.pop("patternProperties", {}).items():
        rule["propertyNames"] = {"pattern": rf"{pattern}|{_TEMPLATE['pattern']}"}
        rule["additionalProperties"] = _as_written(values)
    return notes | rule
