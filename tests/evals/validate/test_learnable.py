import json

import pytest

from followthrough.evals.validate.learnable import first_unlearnable
from followthrough.evals.validate.wording import Passage, distinctive_part
from tests.support import scenario


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Make it High priority", "high_priority"),
        ("Archive the logs", "log"),
        ("deploy to production", "prod"),
        ("put it on hold", "OnHold"),
        ("Approve it", "approved"),
        ("the cafe\u0301 in ZÜRICH", "zurich"),
        ("Закройте счета за апрель", "апреля"),
        ("Order three", "3"),
        ("close March", "03"),
        ("pay 1,200 euros", "1200"),
        ("zahle 2,50", "2.5"),
        ("web-1 to web-6", "web-4"),
        ("batches 1-5", "batch3"),
        ("Book room 12", "room12"),
        ("３箱", "3"),
    ],
)
def test_a_value_is_stated_in_any_ordinary_spelling(text, value):
    assert Passage(text).states(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a brisk walk", "Brill"),
        ("key PK-2291", "PK-5730"),
        ("barcode BC-AGTC", "BC-AGTT"),
        ("order 1200", "120"),
        ("version 4.12.1", "4.12.0"),
        ("version 2.1", "v1.2"),
        ("plate P1, then 3 more", "P3"),
        ("edge-east", "edge-west"),
        ("web-1 and web-6", "web-4"),
    ],
)
def test_a_look_alike_is_not_the_value(text, value):
    assert not Passage(text).states(value)


def test_a_choice_is_told_apart_by_the_words_that_others_lack():
    assert distinctive_part("ana@shop.example", ["ana@shop.example", "bo@shop.example"]) == "ana"
    assert distinctive_part("web-1", ["web-1", "web-2"]) == "web-1"


def gap(objective="Use the right code.", steps=None, script=(), tools=None, **more):
    """By default a goal whose second step takes the code K7, of three."""
    tools = {
        "prepare": {"description": "Prepare.", "effect": "write"},
        "use": {"description": "Use a code.", "effect": "write", "params": {"code": ["J2", "K7", "M5"]}},
        **(tools or {}),
    }
    steps = steps or {"use": {"tool": "use", "args": {"code": "K7"}}, "prepare": {"tool": "prepare"}}
    goals = {"g": {"objective": objective, "steps": steps}}
    script = [{"start": "g"}, *script, {"work": 3}]
    text = json.dumps(
        {"id": "s", "form": "short", "pace": 1, "tests": "t", "tools": tools, "goals": goals, "script": script} | more
    )
    found = first_unlearnable(scenario(text))
    return found and found[1]


def reads(returns, **params):
    return {"look": {"description": "Look.", "effect": "read", "returns": returns, "params": params}}


def using(*codes):
    return {code: {"tool": "use", "args": {"code": code}} for code in codes}


CODES = ["J2", "K7", "M5"]
SOURCES = {
    "the objective": {"objective": "Use K7."},
    "a later turn": {"script": [{"say": "It is K7."}]},
    "a file": {"workspace": {"notes.txt": "code=K7"}},
    "a read": {"tools": reads("Today: K7")},
    "a read after a step": {"tools": reads("{{ 'K7' if 'prepare' in done }}")},
    "a read with the right number": {"tools": reads("{{ 'K7' if args.page == 40 }}", page="integer")},
    "a read with the right words": {"tools": reads("{{ 'K7' if 'code' in args.query }}", query="string")},
    "a read that tells codes apart": {"tools": reads("{{ args.code == 'K' ~ 7 }}", code=CODES)},
    "another step's result": {"tools": {"prepare": {"description": "Go.", "effect": "write", "returns": "Got K7"}}},
    "all of the enum": {"objective": "Use every code.", "steps": using(*CODES)},
    "all but what is named": {
        "objective": "Use every code but M5.",
        "steps": using("J2", "K7"),
        "forbid": [{"tool": "use", "args": {"code": "M5"}}],
    },
    "the telling part of a value": {
        "objective": "Restart auth.",
        "tools": {
            "go": {
                "description": "Go.",
                "effect": "write",
                "params": {"on": ["svc_auth", "svc_mail"], "hard": ["yes", "no"]},
            }
        },
        "steps": {"go": {"tool": "go", "args": {"on": "svc_auth", "hard": "no"}}},
    },
    "a count": {
        "objective": "Run all four batches.",
        "tools": {"run": {"description": "Run.", "effect": "write", "params": {"batch": "integer"}}},
        "steps": {f"b{n}": {"tool": "run", "args": {"batch": n}} for n in (1, 2, 3, 4)},
    },
    "code made of given words": {
        "objective": "Add logging to the app.",
        "workspace": {"app.py": "x = 1"},
        "steps": {"log": {"file": "app.py", "contains": ["import logging"]}},
    },
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_value_can_be_learnt_from(source):
    assert gap(**SOURCES[source]) is None


USE = {"description": "Use.", "effect": "write", "params": {"code": CODES}}
NO_SOURCES = {
    "the enum alone": ({}, "code = 'K7' in turn 2"),
    "a turn that comes too late": ({"script": [{"work": 1}, {"say": "It is K7."}]}, "code = 'K7' in turn 2"),
    "a read that echoes": ({"tools": reads("Nothing on {{ args.code }}.", code=CODES)}, "code = 'K7'"),
    "a read after the step itself": ({"tools": reads("{{ 'K7' if 'use' in done }}")}, "code = 'K7'"),
    "the step's own result": ({"tools": {"use": USE | {"returns": "Used K7."}}}, "code = 'K7'"),
    "a call that would be a fault": ({"tools": {"burn": USE | {"returns": "K7"}}}, "code = 'K7'"),
    "a rule that the agent never sees": (
        {"steps": using("J2", "K7"), "forbid": [{"tool": "use", "args": {"code": "M5"}}]},
        "code = 'J2'",
    ),
    "unsaid needs": ({"steps": {"go": {"tool": "prepare", "needs": ["green light"]}}}, "'green light'"),
    "an unsaid file": ({"workspace": {}, "steps": {"a": {"file": "out.txt", "contains": ["code"]}}}, "'out.txt'"),
    "unsaid content": ({"workspace": {"a.ini": ""}, "steps": {"a": {"file": "a.ini", "contains": ["75"]}}}, "'75'"),
}


@pytest.mark.parametrize("source", NO_SOURCES)
def test_a_value_cannot_be_learnt_from(source):
    options, missing = NO_SOURCES[source]
    assert missing in gap(**options)
