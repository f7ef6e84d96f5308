"""A rerun repairs what has drifted, and keeps its secrets."""

import json

from lab.github import API_TOKEN
from plugins.module_utils.xpuci.hardware import cpu

DAMAGE = """
set -e
apt-mark unhold libze1
rm /usr/lib/x86_64-linux-gnu/libze_intel_gpu.so.1 /etc/xpuci/compiler /usr/local/lib/xpuci/job-cycle/job-started.sh
echo broken >>/usr/bin/ocloc
rm /opt/xpuci/runners/bmg-01/bin/Runner.Worker.dll
echo junk >/opt/xpuci/runners/bmg-01/.credentials_rsaparams
gpasswd --delete gha-runner render
echo '{"debug": true}' >/etc/docker/daemon.json
echo '# edited' >>/etc/systemd/system/xpuci-runner@.service
systemctl disable --now xpuci-runner@bmg-01
echo junk >/usr/local/bin/xpuci
"""


def test_drift_is_repaired_with_no_credential_and_no_vendor(lab):
    host, before = lab["bmg-01"], lab.github.runner("bmg-01")
    host.run(DAMAGE)
    lab.mirror.hide("/releases/*")
    rerun = lab.playbook("site.yml", limit=host, env={"GITHUB_TOKEN": None})
    lab.mirror.restore()
    assert "gha-runner joins the group render" in rerun.text
    assert "/usr/local/bin/xpuci is rewritten" in rerun.text
    assert "xpuci-runner@.service is rewritten; a copy keeps someone's edits" in rerun.text
    job = lab.github.run(["sglang-bmg"], ["id -nG | grep -w render"])
    assert (job.result, job.runner_id) == ("succeeded", before.id)
    assert host.run("dpkg --verify intel-ocloc libze-intel-gpu1").stdout == ""
    assert "libze1" in host.run("apt-mark showhold").stdout.split()
    assert json.loads(host.read("/etc/docker/daemon.json")).items() >= {"debug": True, "live-restore": True}.items()
    assert host.infra.service("xpuci-runner@bmg-01").is_enabled


def test_no_token_shows_in_output_journal_ps_or_on_disk(lab):
    host = lab["gnr-01"]
    lab.github.delete_runner("gnr-01")
    host.run("systemd-run --unit=watch sh -c 'while sleep 0.05; do ps -eww -o args; done >/run/commands'")
    for_jobs = {"runner_user_huggingface_token": "hf_notForLogs"}
    lab.set_variables(host, **for_jobs)
    run = lab.playbook("site.yml", "-vvv", "--diff", limit=host)
    lab.set_variables(host, **dict.fromkeys(for_jobs))
    host.run("systemctl stop watch")
    assert lab.github.wait_for_runner("gnr-01")
    assert "Runner.Listener configure" in host.read("/run/commands")
    secrets = lab.github.secrets()
    assert API_TOKEN in secrets
    assert len(secrets) > 1
    journal = host.run("journalctl --all --output=verbose").stdout
    assert not [secret for secret in secrets if secret in run.output + journal]
    assert host.read("/home/gha-runner/huggingface_token.txt") == "hf_notForLogs\n"
    assert "hf_notForLogs" not in run.output + journal + host.read("/run/commands")
    places = "/etc /home /opt/xpuci /root /run /tmp /usr/local /var/cache/xpuci /var/lib/xpuci /var/log /var/tmp"
    found = host.run(f"grep -rlF -D skip -f - {places}", stdin="\n".join(secrets).encode(), check=False)
    assert found.stdout == ""


def test_amx_is_required_of_a_xeon(lab):
    if cpu.flags() >= cpu.AMX_FLAGS:
        assert lab["gnr-01"].xpuci("smoke --require-amx")["exit"] == 0
        return
    assert "offers no AMX" in lab.refusal("site.yml", limit="gnr-01", variables={"smoke_require_amx": None})
    assert lab["gnr-01"].xpuci("smoke --require-amx")["exit"] == 1
