"""promtool on the metrics and on the alert rules, each of which must fire for the samples that it is about."""

import pytest
import yaml

from lab import roots
from lab.cache import CHECKOUT
from plugins.module_utils.xpuci.cycle import metrics
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.findings import Check, Report
from plugins.module_utils.xpuci.health import record, requests, verdict
from plugins.module_utils.xpuci.spec import config
from plugins.module_utils.xpuci.spec.levels import Level

RULES = CHECKOUT / "monitoring/alerts.yml"
HOSTILE = 'a "quote", a \\ and\na line'
SCENES = {
    "XpuciCardUnhealthy": ('xpuci_card_healthy{runner="a",card="c"}', "0x800", "1x800"),
    "XpuciCheckCannotRun": ('xpuci_check_could_not_run{runner="a"}', "1x800", "1x770 0x30"),
    "XpuciRunnerOffline": ('xpuci_runner_state{runner="a",state="quarantined"}', "1x800", "1x5 stale"),
    "XpuciRunnerKeepsLosingGitHub": ('xpuci_lost_contact_total{runner="a"}', "0+0.2x800", "0x760 1x40"),
    "XpuciRunnerUpdateFailed": ('xpuci_runner_update_failed{runner="a"}', "1x800", "1x770 0x30"),
    "XpuciJobNotAdmitted": ('xpuci_jobs_total{runner="a",result="unadmitted"}', "0x760 1x40", "1x800"),
    "XpuciRunnerDrainedForLong": ('xpuci_runner_state{runner="a",state="drained"}', "1x800", "1x60 stale"),
    "XpuciCheckStale": ('xpuci_last_check_timestamp_seconds{runner="b"}', "0x800", "0+60x800"),
    "XpuciJobsInterrupted": ('xpuci_jobs_total{runner="a",result="interrupted"}', "0x760 1x40", "1x800"),
}


@pytest.fixture(scope="module")
def promtool(lab):
    host = lab["bmg-01"]
    host.run(f"{roots.INSTALL} promtool")
    host.write("/srv/alerts.yml", RULES.read_text())

    def run(arguments, text):
        """Return its complaints."""
        host.write("/srv/input", text)
        done = host.run(f"promtool {arguments} </srv/input", check=False)
        return done.stdout + done.stderr if done.returncode else ""

    return run


def test_the_hosts_own_metrics_pass(lab, promtool):
    text = lab["bmg-01"].read("/var/lib/xpuci/metrics/xpuci.prom")
    assert 'xpuci_jobs_total{runner="bmg-01",result="succeeded"} 1' in text
    assert promtool("check metrics", text) == ""


def test_any_reason_gives_valid_metrics(promtool, tmp_path, monkeypatch):
    for module in (record, requests):
        monkeypatch.setattr(module, "FOLDER", tmp_path / module.__name__)
    monkeypatch.setattr(config, "load", lambda: None)
    report = Report([Check("smoke.sycl", "").failed("wrong", remedy="", device="b")])
    verdict.enter(report, Level.STANDARD, ("a", "b"), waived=())
    metrics.publish(
        metrics.RunnerSample("one", Phase.QUARANTINED, HOSTILE, ("a", "b"), report, 12.5, {"failed": 2}, True, 1),
        tmp_path,
    )
    text = (tmp_path / "xpuci.prom").read_text()
    assert promtool("check metrics", text) == ""
    assert {'xpuci_card_healthy{runner="one",card="a"} 1', 'xpuci_card_healthy{runner="one",card="b"} 0'} < set(
        text.splitlines()
    )
    assert all(series.partition("{")[0] in text for series, _, _ in SCENES.values())


@pytest.mark.parametrize("alert", [rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]])
def test_an_alert_fires_only_when_it_should(promtool, alert):
    series, bad, good = SCENES[alert]
    listening = {'xpuci_runner_state{runner="b",state="listening"}': "1x800"}
    assert complaints(promtool, alert, {series: bad, **listening}, fires=True) == ""
    assert complaints(promtool, alert, {series: good, **listening}, fires=False) == ""


def complaints(promtool, alert, series, fires):
    firing = f'count(ALERTS{{alertname="{alert}",alertstate="firing"}})'
    expected = [{"labels": "{}", "value": 1}] if fires else []
    test = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values.strip()} for name, values in series.items()],
        "promql_expr_test": [{"expr": firing, "eval_time": "13h", "exp_samples": expected}],
    }
    return promtool("test rules /srv/input", yaml.safe_dump({"rule_files": ["alerts.yml"], "tests": [test]}))
