"""`junit.xml`: a suite for each arm and form, and a case for each session. Unscored sessions are skipped cases."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from followthrough.reports.data.sessions import FACTORS
from followthrough.reports.meanings import CAUSES, UNSCORED
from followthrough.reports.phrases import printable
from followthrough.reports.report.content import Report
from followthrough.reports.report.timeline_files import Timelines
from followthrough.reports.statistics.arms import Arm


def junit_xml(report: Report, timelines: Timelines) -> str:
    root = Element("testsuites", _totals(report.arms), name="followthrough")
    for group in report.groups:
        root.extend([_suite(f"{group.title}: {arm.label}", arm, timelines) for arm in group.arms])
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(tostring(root, encoding="unicode"))}\n'


def _totals(arms: list[Arm]) -> dict[str, str]:
    tests, scored = sum(len(arm.sessions) for arm in arms), sum(arm.passes.of for arm in arms)
    failures = scored - sum(arm.passes.count for arm in arms)
    return {"tests": str(tests), "failures": str(failures), "errors": "0", "skipped": str(tests - scored)}


def _suite(name: str, arm: Arm, timelines: Timelines) -> Element:
    suite = Element("testsuite", _totals([arm]), name=name)
    properties = SubElement(suite, "properties")
    for fact in (*FACTORS, "tier"):
        SubElement(properties, "property", name=fact, value=getattr(arm, fact))
    columns = arm.sessions[["sample", "seed", "epoch", "reason", "kinds", "error", "passed", "cause"]]
    seeds, epochs = columns["seed"].nunique() > 1, columns["epoch"].nunique() > 1
    for index, sample, seed, epoch, reason, kinds, error, passed, cause in columns.itertuples():
        case_name = sample + f" seed {seed}" * seeds + f" epoch {epoch}" * epochs
        case = SubElement(suite, "testcase", classname=name, name=case_name)
        if reason:
            SubElement(case, "skipped", message=f"unscored: {reason}").text = error or UNSCORED.get(reason, "")
        elif not passed:
            failure = SubElement(case, "failure", message=kinds, type=kinds.split(",")[0])
            failure.text = "\n".join(
                [*timelines.evidence.get(index, ()), *([": ".join(CAUSES[cause])] if cause else [])]
            )
    return suite
