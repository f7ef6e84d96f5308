"""An order's way from its text to its result, as `xpuci order` and the module take it."""

import base64
import io
import json
import subprocess
import sys
from dataclasses import asdict

import pytest

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cli.main import main
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision import tool as host_tool
from plugins.module_utils.xpuci.spec.lease import Run
from plugins.module_utils.xpuci.spec.orders import ConfigureDocker, ReleaseLease, TakeLease, Terms
from plugins.module_utils.xpuci.steps import dispatch, serving
from plugins.plugin_utils.plan import tool

FIRST, SECOND = Run("laptop", 11, "a"), Run("desk", 22, "b")
pytestmark = pytest.mark.usefixtures("host_root")


def request(order):
    return json.dumps([asdict(order), asdict(Terms(60, 60, None))])


def serve(order):
    return serving.serve(type(order).__name__, request(order), check_mode=False)


def test_the_command_reads_an_order_and_prints_its_answer_last(monkeypatch, capsys):
    serve(TakeLease(FIRST))
    monkeypatch.setattr(sys, "stdin", io.StringIO(request(TakeLease(SECOND))))
    assert main(["order", "TakeLease"]) == 0
    answer = json.loads(json.loads(capsys.readouterr().out.splitlines()[-1])["answer"])
    assert answer["reply"]["other"]["run"] == asdict(FIRST)


def test_the_command_takes_only_the_name_of_an_order(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["order", "Terms"])
    assert "invalid choice" in capsys.readouterr().err


def test_a_failure_quotes_no_secret_nor_the_rest_of_one_that_begins_like_another(monkeypatch):
    def fail(*_):
        raise XpuciError("dockerd cannot parse http://u:hunter2@proxy.long or http://u:hunter2@proxy")

    monkeypatch.setattr(dispatch, "carry_out", fail)
    proxies = {"http-proxy": "http://u:hunter2@proxy", "https-proxy": "http://u:hunter2@proxy.long"}
    result = serve(ConfigureDocker(True, {"proxies": proxies}))
    assert result == {"failed": True, "msg": "dockerd cannot parse ******** or ********"}


def test_what_an_order_runs_has_the_plays_environment(monkeypatch):
    monkeypatch.setenv("https_proxy", "another")
    monkeypatch.setattr(dispatch, "_reply", lambda *_: subprocess.check_output(["printenv", "https_proxy"], text=True))
    given = json.dumps([asdict(ReleaseLease(FIRST)), asdict(Terms(60, 60, None, {"https_proxy": "http://proxy"}))])
    assert json.loads(serving.serve("ReleaseLease", given, check_mode=False)["answer"])["reply"] == "http://proxy\n"


def test_a_failure_that_quotes_a_proxy_leaves_its_login_out(monkeypatch):
    def fail(*_):
        raise XpuciError("apt says: cannot use http://kim:SECRET@proxy:3128")

    monkeypatch.setattr(dispatch, "_reply", fail)
    assert serve(ReleaseLease(FIRST))["msg"] == "apt says: cannot use http://proxy:3128"


def test_the_runs_tool_works_and_goes_with_the_lease():
    serve(TakeLease(FIRST, tool=tool.packed()))
    version = subprocess.run(
        [sys.executable, "-I", paths.TOOL_OF_THE_RUN, "--version"], capture_output=True, check=True
    )
    assert version.stdout.startswith(b"xpuci ")
    assert not paths.TOOL.exists()
    serve(ReleaseLease(FIRST))
    assert not paths.TOOL_OF_THE_RUN.exists()


@pytest.mark.parametrize("is_damaged", [False, True])
def test_the_installed_tool_is_a_copy_of_the_runs_only_if_that_is_sound(monkeypatch, is_damaged):
    serve(TakeLease(FIRST, tool=tool.packed()))
    sound = paths.TOOL_OF_THE_RUN.read_bytes()
    if is_damaged:
        paths.TOOL_OF_THE_RUN.write_bytes(sound[:1000])
    else:
        monkeypatch.setattr(host_tool, "write", pytest.fail)
    host_tool.install(base64.b64decode(tool.packed()), paths.TOOL, [])
    assert host_tool.look(paths.TOOL, []).is_sound


def test_a_run_without_the_lease_neither_replaces_nor_removes_the_holders_tool():
    serve(TakeLease(FIRST))
    paths.TOOL_OF_THE_RUN.write_text("the holder's")
    serve(TakeLease(SECOND, tool=tool.packed()))
    serve(ReleaseLease(SECOND))
    assert paths.TOOL_OF_THE_RUN.read_text() == "the holder's"
