"""What trials leave on a host is given back. The marks are set with the real apt-mark, in a root of its own."""

import subprocess

import pytest

from plugins.module_utils.xpuci import apt_locks, packages
from plugins.module_utils.xpuci.provision.apt import Apt
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.upgrade import boot, grub, kernel_marks, trial_files, trial_leftovers

RELEASES = FIRST, SECOND, THIRD = "6.8.0-1", "6.8.0-2", "6.8.0-3"


def apt_mark(*arguments):
    return subprocess.run(["apt-mark", *arguments], capture_output=True, text=True, timeout=60, check=True).stdout


def manual():
    return [name.removeprefix("linux-image-") for name in apt_mark("showmanual").split()]


@pytest.fixture
def keep(host, tmp_path, monkeypatch):
    """Three kernels came as dependencies, and GRUB's own default is the last. Return a trial's first step."""
    stanza = "Package: linux-image-{}\nStatus: install ok installed\nVersion: 1\nArchitecture: all\n"
    status = "\n".join(map(stanza.format, RELEASES))
    for folder in ("etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt", "var/cache/apt", "var/log/apt"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "status").write_text(status)
    (tmp_path / "apt.conf").write_text(f'Dir "{tmp_path}/"; Dir::State::status "{tmp_path}/status";\n')
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    monkeypatch.setattr(apt_locks, "DPKG", ())
    monkeypatch.setattr(packages, "require_installed", lambda: packages.parse(status))
    monkeypatch.setattr(trial_files, "GRUB_SCRIPT", tmp_path / "01_xpuci")
    monkeypatch.setattr(boot, "_update_grub", lambda: None)
    grub.FOLDER.mkdir()
    (grub.FOLDER / "grub.cfg").write_text(f"set default=\"0\"\nmenuentry 'Linux' {{\nlinux /vmlinuz-{THIRD} ro\n}}\n")
    apt_mark("auto", *(f"linux-image-{release}" for release in RELEASES))

    def keep(release):
        host.kernel = release
        kernel_marks.keep_running(Apt())

    return keep


def test_only_the_running_kernel_and_the_one_for_an_undo_stay_marked(keep):
    keep(FIRST)
    keep(SECOND)
    stack_records.save_previous({}, SECOND)
    keep(THIRD)
    assert manual() == [SECOND, THIRD]


def test_removal_gives_back_the_mark_and_grubs_default(keep):
    keep(FIRST)
    trial_files.GRUB_SCRIPT.touch()
    assert len(trial_leftovers.give_back(check_mode=False).restored) == 2
    assert manual() == []
    assert not trial_files.GRUB_SCRIPT.exists()
    assert not trial_leftovers.give_back(check_mode=False).changed


def test_a_mark_that_the_admin_had_set_stays(keep):
    apt_mark("manual", f"linux-image-{FIRST}")
    keep(FIRST)
    trial_leftovers.give_back(check_mode=False)
    assert manual() == [FIRST]


def test_check_mode_gives_nothing_back(keep):
    keep(FIRST)
    trial_files.GRUB_SCRIPT.touch()
    assert trial_leftovers.give_back(check_mode=True).changed
    assert manual() == [FIRST]
    assert trial_files.GRUB_SCRIPT.exists()


def test_removal_does_not_hand_the_boot_to_a_kernel_that_failed(keep):
    keep(FIRST)
    trial_files.GRUB_SCRIPT.touch()
    stack_records.save_kernel_left(THIRD)
    assert f"otherwise start {THIRD}" in trial_leftovers.give_back(check_mode=False).left[0]
    assert trial_files.GRUB_SCRIPT.exists()
    assert manual() == [FIRST]
