"""Every reader of /proc, /sys and the kernel log, on this machine's own, against a source that shares no code with it.

Nothing here writes to the kernel. Each test holds for root and for an ordinary user, with any hardware.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from lab import kernel_readers
from lab.kernel_readers import reads
from plugins.module_utils.xpuci import processes, untrusted_files
from plugins.module_utils.xpuci.cycle import containers, reset
from plugins.module_utils.xpuci.doctor import versions
from plugins.module_utils.xpuci.doctor.host_reader import Tree
from plugins.module_utils.xpuci.doctor.probe import bus, environment, log_sources, snapshot, users
from plugins.module_utils.xpuci.hardware import cpu, kernel, pci
from plugins.module_utils.xpuci.process import SYSTEM_PATH
from plugins.module_utils.xpuci.provision import kernels
from plugins.module_utils.xpuci.spec.config import HostConfig
from plugins.module_utils.xpuci.spec.orders import ReadHost
from plugins.module_utils.xpuci.steps import reading
from plugins.module_utils.xpuci.upgrade import boot, grub, trial_files

ROOT = Path("/")
RELEASE = os.uname().release
# These change the machine, so they run only on trees of plain files and on lab hosts.
WRITERS = {"cycle.reset.reset", "cycle.reset._rebind", "untrusted_files._detach", "upgrade.boot.end"}


def output(*argv):
    """What a program prints. Empty if it is not installed, or is refused."""
    if not shutil.which(argv[0], path=SYSTEM_PATH):
        return ""
    environment = {"PATH": SYSTEM_PATH, "LC_ALL": "C"}
    return subprocess.run(argv, capture_output=True, env=environment, timeout=60, check=False).stdout.decode("latin-1")


def test_every_reader_runs_on_the_real_files():
    untested = kernel_readers.readers() - kernel_readers.tested(Path(__file__).parents[1]) - WRITERS
    assert not untested, "Run each on this machine's own files, in a test that is marked with @reads."


def test_a_new_reader_is_noticed(tmp_path):
    (tmp_path / "paths.py").write_text('TOP = Path("/sys")\nHWMON = TOP / "class/hwmon"')
    (tmp_path / "new.py").write_text(
        "from .paths import HWMON\n"
        "def literal(pid): return f'/proc/{pid}/maps'\n"
        "def imported(): return HWMON\n"
        "def sentence(): return 'See /proc/cpuinfo.'\n"
        "class Sensor:\n"
        "    def qualified(self): return paths.TOP\n"
    )
    assert kernel_readers.readers(tmp_path) == {"new.literal", "new.imported", "new.qualified"}


def test_a_test_cannot_claim_a_reader_that_it_does_not_run():
    with pytest.raises(AssertionError, match=r"never ran \['hardware.cpu.flags'\]"):
        reads("hardware.cpu.flags")(cpu.numa_nodes)()


@reads("doctor.versions._shown_kernel", "doctor.probe.snapshot._kernel")
def test_the_release_is_unames():
    assert versions.stack_versions()["kernel"] == RELEASE
    assert snapshot._kernel(Tree(ROOT)) == RELEASE


@reads("steps.reading.read_host", "provision.kernels.read")
def test_provisioning_sees_unames_release():
    assert reading.read_host(ReadHost()).kernels.running == RELEASE
    facts = kernels.read([])
    assert facts.running == RELEASE
    assert facts.dkms_loaded == bool(output("cat", "/sys/module/i915/agama_version"))


@reads("upgrade.boot.running", "upgrade.boot.panic_settings")
def test_a_trial_notes_the_release_and_the_settings_that_grep_shows():
    assert boot.running() == RELEASE
    shown = output("grep", "-H", "", *(f"/proc/sys/kernel/{name}" for name in trial_files.PANIC_SETTINGS))
    assert boot.panic_settings() == dict(re.findall(r"(\w+):(.*)", shown))


@reads("upgrade.grub.obstacle")
def test_a_boot_counts_as_grubs_if_grep_finds_its_mark(tmp_path, monkeypatch):
    # With an empty menu, the answer comes before any of GRUB's programs is run.
    (tmp_path / "grub.cfg").touch()
    monkeypatch.setattr(grub, "FOLDER", tmp_path)
    marked = output("grep", "-o", "BOOT_IMAGE=", "/proc/cmdline")
    assert ("has no entry" if marked else "does not boot through GRUB") in grub.obstacle(RELEASE)


@reads("hardware.kernel._running_config")
def test_the_running_kernels_options_are_those_that_zcat_shows():
    assert (kernel.Kernel(RELEASE)._running_config() or "") == output("zcat", "/proc/config.gz")


@reads("hardware.kernel.lockdown")
def test_lockdown_is_the_mode_that_grep_finds():
    shown = output("grep", "-o", r"\[[a-z]*\]", "/sys/kernel/security/lockdown").strip("[]\n")
    assert kernel.lockdown() in ([kernel.Lockdown(shown)] if shown else [kernel.Lockdown.NONE, None])


@reads("hardware.kernel.secure_boot")
def test_secure_boot_is_on_only_if_od_shows_the_firmwares_flag():
    variable = "/sys/firmware/efi/efivars/{}".format
    enabled = output("od", "-An", "-j4", "-tu1", variable("SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"))
    waived = output("od", "-An", "-j4", "-tu1", variable("MokSBStateRT-605dab50-e046-4300-abb6-3dd810dd8b23"))
    assert bool(kernel.secure_boot()) == (enabled.strip() == "1" and waived.strip() != "1")


@reads("hardware.kernel.is_enrolled")
def test_a_key_that_was_just_made_is_not_enrolled(tmp_path):
    (tmp_path / "key.der").write_bytes(os.urandom(64))
    keys = output("sh", "-c", "cat /sys/firmware/efi/mok-variables/MokListRT /sys/firmware/efi/efivars/MokListRT-*")
    assert kernel.is_enrolled(tmp_path / "key.der") is (False if keys else None)


@reads("hardware.cpu.flags", "doctor.probe.snapshot._cpu_flags")
def test_the_cpus_flags_are_lscpus():
    flags = set(re.search(r"^\s*Flags:(.*)", output("lscpu"), re.MULTILINE)[1].split())
    assert cpu.flags() == flags
    assert snapshot._cpu_flags(Tree(ROOT)) == flags


@reads("hardware.cpu.numa_nodes")
def test_the_numa_nodes_are_lscpus():
    rows = re.findall(r"^([0-9]+),([0-9]+)$", output("lscpu", "--parse=CPU,NODE"), re.MULTILINE)
    found = set()
    for node, cpus in cpu.numa_nodes().items():
        for first, last in re.findall(r"([0-9]+)-?([0-9]*)", cpus):
            found |= {(number, node) for number in range(int(first), int(last or first) + 1)}
    assert found == {(int(number), int(node)) for number, node in rows}


@reads("doctor.probe.snapshot._driver_settings")
def test_the_boot_options_are_the_words_that_cat_shows(monkeypatch):
    # Few machines boot with an option for a GPU driver, so every word counts as one here.
    monkeypatch.setattr(snapshot, "_BOOT_OPTION", re.compile(r"\S+"))
    settings = [line.partition(": ") for line in snapshot._driver_settings(Tree(ROOT))]
    assert [word for source, _, word in settings if source == "/proc/cmdline"] == output("cat", "/proc/cmdline").split()


@reads("doctor.probe.snapshot.take", "doctor.probe.observed.read")
def test_the_doctors_whole_look_agrees_with_the_system_calls():
    before = time.clock_gettime(time.CLOCK_BOOTTIME)
    seen = snapshot.take(Tree(ROOT), HostConfig(docker=False), None, None, None)
    assert before - 1 <= seen.uptime <= time.clock_gettime(time.CLOCK_BOOTTIME)
    assert [path for path in (*seen.garbled, *seen.observed.unreadable) if path.startswith(("proc", "sys"))] == []


@pytest.fixture
def devices():
    """The PCI bus as /proc shows it, which the product never reads. Its addresses have no domain."""
    rows = [line.split() for line in output("cat", "/proc/bus/pci/devices").splitlines()]
    return [
        SimpleNamespace(
            address=f"{row[0][:2]}:{int(row[0][2:], 16) >> 3:02x}.{int(row[0][2:], 16) & 7}",
            vendor=int(row[1][:4], 16),
            device_id=int(row[1][4:], 16),
            bar_bytes=int(row[12], 16),
            driver=" ".join(row[17:]) or None,
        )
        for row in rows
    ]


@reads("hardware.pci.find_cards")
def test_any_device_of_the_real_bus_is_found_once_it_counts_as_a_card(devices, monkeypatch):
    functions = {path.parent.name[-7:] for path in Path("/sys/bus/pci/devices").glob("*/physfn")}
    monkeypatch.setattr(pci, "MODELS", {device.device_id for device in devices})
    for vendor in {pci.INTEL, *(device.vendor for device in devices)}:
        monkeypatch.setattr(pci, "INTEL", vendor)
        found = {(card.address[-7:], card.device_id, card.driver) for card in pci.find_cards()}
        expected = {(it.address, it.device_id, it.driver) for it in devices if it.vendor == vendor}
        assert {row for row in found if row[0] not in functions} == {row for row in expected if row[0] not in functions}


@reads("doctor.probe.bus._folders", "doctor.probe.bus._driver", "doctor.probe.bus._gpu")
def test_the_doctor_reads_each_real_device_as_it_would_a_card(devices):
    live, found = Tree(ROOT), set()
    for address, folder in bus._folders(live).items():
        vendor, device_id = bus._ids(live, folder)
        gpu = bus._gpu(live, address, folder, device_id, shows_drivers=True)
        found.add((address[-7:], vendor, device_id, gpu.driver, gpu.bar_bytes))
    # A BAR that is no whole number of MiB is not a card's memory.
    sizes = {size: None if size % (1 << 20) else size for size in (device.bar_bytes for device in devices)}
    assert found == {(it.address, it.vendor, it.device_id, it.driver, sizes[it.bar_bytes]) for it in devices}
    assert [path for path in live.garbled if not path.endswith("/resource")] == []
    assert bus._gpu(live, "ffff:ff:1f.7", "sys/devices/absent", 0, shows_drivers=True).driver is None


@pytest.fixture
def child(tmp_path):
    """A process with the listener's name that handles SIGTERM, and holds a node and the listener's log open."""
    program, node, log = (tmp_path / name for name in (users.LISTENER, "dev/dri/renderD128", "_diag/Runner_1.log"))
    program.symlink_to(shutil.which("bash"))
    for path in (node, log):
        path.parent.mkdir(parents=True)
        path.write_text("its own log")
    argv = [program, "--norc", "-c", 'exec 3<"$0" 4<"$1"; trap : TERM; echo; read -r', node, log]
    variables = {"ZE_AFFINITY_MASK": "0,1", "TOKEN": "secret"}
    with subprocess.Popen(argv, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
        process.kill()


@reads("doctor.probe.users.listeners", "doctor.probe.users.read_process", "doctor.probe.environment.of_process")
def test_the_doctor_finds_a_child_with_its_groups_and_variables(child):
    live, pid = Tree(ROOT), str(child.pid)
    assert pid in users.listeners(live)
    assert str(os.getpid()) not in users.listeners(live)
    groups = frozenset({os.getgid(), *os.getgroups()})
    assert users.read_process(live, pid) == users.Process(pid, users.LISTENER, os.getuid(), groups)
    assert environment.of_process(live, pid, "child").variables == {"ZE_AFFINITY_MASK": "0,1"}


@reads("processes.everyone", "processes._read")
def test_a_child_is_followed_from_its_start_to_its_end(child):
    own_group = output("cat", "/proc/self/cgroup").splitlines()[-1]
    assert child.pid in processes.in_control_group(f"^{re.escape(own_group)}$")
    assert processes.status(child.pid, "PPid") == str(os.getpid())
    assert containers._handles_term(child.pid)
    child.send_signal(signal.SIGKILL)
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    assert child.pid in processes.everyone()
    assert not processes.is_alive(child.pid), "a zombie holds nothing"
    child.wait()
    assert child.pid not in processes.everyone()


@reads("cycle.reset._has_open")
def test_a_childs_open_node_is_seen_until_it_ends(child, tmp_path):
    number = (tmp_path / "dev/dri/renderD128").stat().st_rdev
    assert reset._has_open(child.pid, {number})
    assert not reset._has_open(child.pid, {number + 1})
    child.kill()
    child.wait()
    assert not reset._has_open(child.pid, {number})


@reads("processes.open_file")
def test_the_log_that_a_child_holds_open_is_the_one_found(child, tmp_path):
    (tmp_path / "_diag/Runner_2.log").write_text("another's log")
    assert processes.open_file(child.pid, "_diag/Runner_*.log").read_text() == "its own log"
    assert processes.open_file(child.pid, "_diag/Worker_*.log") is None


def test_a_child_is_among_the_descendants_of_its_grandparent(child):
    assert child.pid in processes.descendants(os.getppid())
    assert os.getpid() not in processes.descendants(child.pid)


@reads("untrusted_files._mount_id")
def test_a_folders_mount_is_the_one_that_findmnt_names(tmp_path):
    for folder in (tmp_path, "/proc"):
        with untrusted_files.opened(folder) as descriptor:
            # The last of the mounts that are stacked on one place is the one in sight.
            assert (
                untrusted_files._mount_id(descriptor) == output("findmnt", "-no", "ID", "--target", folder).split()[-1]
            )


def plain(lines):
    return {line.rstrip() for line in lines if line.isascii() and "\\" not in line and line.startswith("[")}


@reads("doctor.probe.log_sources._ring_buffer")
def test_the_kernels_ring_is_what_dmesg_prints():
    may_read = output("sh", "-c", ": </dev/kmsg && echo yes")
    before = output("dmesg", "--kernel")
    ring = log_sources._ring_buffer()
    # Lines come and go meanwhile.
    lasting = plain(before.splitlines()) & plain(output("dmesg", "--kernel").splitlines())
    if may_read:
        assert lasting - plain(ring.decode("unicode_escape").splitlines()) == set()
    else:
        assert ring == b""


@reads("doctor.probe.log_sources._journal")
def test_the_journal_has_the_kernels_newest_lines_in_order():
    query = ("journalctl", "--boot", "--quiet", "--lines=20", "--output=cat", "_TRANSPORT=kernel")
    newest = [line.strip() for line in output(*query).splitlines() if line.isascii()]
    journal = log_sources._journal().decode()
    assert bool(journal) == bool(newest)
    assert re.search(".*?".join(map(re.escape, newest)), journal, re.DOTALL)
