import json

from tests.reports.dashboard.test_build import dashboard, reported, runs  # noqa: F401
from tests.reports.made_logs import write_load_log


def test_a_fall_in_capacity_stays_open_until_it_is_back(tmp_path, reported):  # noqa: F811
    logs, site = tmp_path / "logs", tmp_path / "site"
    for day, memory in enumerate([120, 60, 60], 1):
        write_load_log(logs, memory, day=day, run=f"r{day}")
    result = dashboard(logs, site, "--check")
    old, new, _ = (run["arms"][0]["capacity"] for run in runs(site))
    assert result.exit_code == 1 and new["high"] < old["low"]
    assert f"(capacity: from about {old['items']} to about {new['items']} items)" in result.output.splitlines()[0]
    assert f"no nudge: about {new['items']}" in (site / "index.html").read_text()

    write_load_log(logs, 120, day=4, run="r4")
    assert dashboard(logs, site, "--check").exit_code == 0
    assert json.loads((site / "dashboard.json").read_text())["flaky"] == []
