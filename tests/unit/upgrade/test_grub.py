import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils.xpuci import paths, systemd
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.spec.stack_records import Trial
from plugins.module_utils.xpuci.upgrade import boot, grub, trial_files

OLD, NEW = "6.8.0-1-generic", "7.0.0-5-generic"
SUBMENU = "gnulinux-advanced-f00d"
OLD_ENTRY = f"{SUBMENU}>gnulinux-{OLD}-advanced-f00d"


def entry(title, name, release, arguments=""):
    body = f"\tlinux\t/vmlinuz-{release} ro {arguments}\n"
    return f"menuentry '{title}' --class os $menuentry_id_option '{name}' {{\n{body}}}\n"


def config(default="0", own="", arguments=""):
    advanced = "".join(
        entry(f"Linux {release}{suffix}", f"gnulinux-{release}-{kind}-f00d", release, arguments)
        for release in (NEW, OLD)
        for kind, suffix in (("advanced", ""), ("recovery", " (recovery mode)"))
    )
    return (
        f'if [ "${{next_entry}}" ] ; then\n  set default="${{next_entry}}"\nelse\n  set default="{default}"\nfi\n'
        "function savedefault {\n  save_env saved_entry\n}\n"
        f"### BEGIN /etc/grub.d/01_xpuci ###\n{own}### END /etc/grub.d/01_xpuci ###\n"
        + entry("Linux", "gnulinux-simple-f00d", NEW, arguments)
        + f"submenu 'Advanced options' $menuentry_id_option '{SUBMENU}' {{\n{advanced}}}\n"
        + 'menuentry "Admin\'s memory test" {\n\tlinux16 /memtest\n}\n'
    )


def output_of(script):
    return subprocess.run(["sh"], input=script, capture_output=True, text=True, timeout=60, check=True).stdout


@pytest.mark.parametrize(
    ("default", "environment", "release"),
    [
        ("0", "", NEW),
        ("1>2", "", OLD),
        (OLD_ENTRY, "", OLD),
        (f"Advanced options>Linux {OLD}", "", OLD),
        ("${saved_entry}", f"# GRUB Environment Block\nsaved_entry={OLD_ENTRY}\n####", OLD),
        ("${saved_entry}", "", NEW),
        # GRUB does not look for a bare id inside a submenu.
        (f"gnulinux-{OLD}-advanced-f00d", "", NEW),
        ("2", "", None),
    ],
)
def test_the_default_is_read_as_grub_reads_it(default, environment, release):
    menu = grub.parse(config(default, output_of(trial_files.trial_script(OLD_ENTRY, NEW))), environment)
    assert menu.release_at(menu.default) == release


def test_a_kernels_entry_is_the_one_that_names_it_with_its_submenu():
    assert grub.parse(config(), "").entry_of(NEW).path == f"{SUBMENU}>gnulinux-{NEW}-advanced-f00d"
    assert grub.parse(config(), "").entry_of("6.8.0-1") is None


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([*config().splitlines(), "}", "menuentry {", "menuentry 'a --id {", "submenu x --id {"]))
)
def test_any_mix_of_lines_parses(lines):
    menu = grub.parse("\n".join(lines), "")
    assert menu.release_at(menu.default) in (OLD, NEW, None)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """GRUB's folder, and the answers of its tools."""
    answers = {"--target=abstraction": "", "--target=fs": "ext2\n", "-c": f"{NEW}\n"}
    monkeypatch.setattr(grub, "FOLDER", tmp_path)
    monkeypatch.setattr(grub, "COMMAND_LINE", tmp_path / "cmdline")
    monkeypatch.setattr(grub, "run", lambda *command: answers.get("".join(command[1:2]), ""))
    monkeypatch.setattr(paths, "SYSTEMD_UNITS", tmp_path)
    monkeypatch.setattr(systemd, "systemctl", lambda *_: "")
    monkeypatch.setattr(boot, "KERNEL_SETTINGS", tmp_path)
    for name in ("GRUB_SCRIPT", "GRUB_SETTINGS"):
        monkeypatch.setattr(trial_files, name, tmp_path / name)
    (tmp_path / "grub.cfg").write_text(config())
    (tmp_path / "cmdline").write_text(f"BOOT_IMAGE=/vmlinuz-{OLD} ro")
    (tmp_path / "osrelease").write_text(OLD)
    return answers


@pytest.mark.parametrize(
    ("question", "answer", "said"),
    [
        ("--target=abstraction", "lvm\n", "is on LVM"),
        ("--target=abstraction", "diskfilter\nmdraid1x\n", "is on RAID"),
        ("--target=abstraction", "cryptodisk\nluks\n", "is on an encrypted disk"),
        ("--target=fs", "btrfs\n", "is on btrfs"),
        ("--target=fs", "zfs\n", "is on zfs"),
    ],
)
def test_a_place_that_grub_cannot_write_rules_a_trial_out(machine, question, answer, said):
    assert grub.obstacle(OLD) is None
    machine[question] = answer
    assert said in grub.obstacle(OLD)


@pytest.mark.parametrize(("unrestricted", "is_possible"), [((), False), (("menuentry",), False), (("menu",), True)])
def test_a_password_on_the_way_to_a_kernels_entry_rules_a_trial_out(machine, unrestricted, is_possible):
    lines = [
        line.replace(" {", " --unrestricted {") if any(kind in line.split(" ")[0] for kind in unrestricted) else line
        for line in config().splitlines()
    ]
    (grub.FOLDER / "grub.cfg").write_text("\n".join(['set superusers="root"', *lines]))
    assert (grub.obstacle(OLD) is None) == is_possible


def test_a_boot_without_an_initramfs_rules_a_trial_out(machine):
    (grub.FOLDER / "grub.cfg").write_text(f"set partuuid=f00d\n{config()}")
    assert "GRUB_FORCE_PARTUUID" in grub.obstacle(OLD)


def test_a_left_over_menu_does_not_pass_for_the_boot_loader(machine):
    grub.COMMAND_LINE.write_text("initrd=\\ubuntu\\initrd ro")
    assert grub.obstacle(OLD) == "it does not boot through GRUB"


def test_a_running_kernel_that_is_not_in_the_menu_cannot_be_returned_to(machine):
    assert "no entry for the running kernel" in grub.obstacle("5.15.0-1-generic")


@pytest.mark.parametrize(("own", "arguments"), [("", trial_files.ARGUMENTS_VARIABLE), (f"{OLD_ENTRY}\n", "")])
def test_no_kernel_is_installed_if_the_menu_did_not_take_the_trial_up(machine, own, arguments):
    (grub.FOLDER / "grub.cfg").write_text(config(own=own, arguments=arguments))
    with pytest.raises(XpuciError, match="update-grub did not take up"):
        boot.prepare(Trial(OLD, NEW), 60)


@pytest.mark.parametrize(("default", "lapses"), [("0", True), (f"Advanced options>Linux {NEW}", False)])
def test_a_pin_lapses_with_a_newer_kernel_only_where_the_admin_follows_the_newest(machine, default, lapses):
    (grub.FOLDER / "grub.cfg").write_text(config(default))
    boot.end(Trial(OLD, NEW), keep=OLD)
    assert (trial_files.NEWEST_KERNEL in trial_files.GRUB_SCRIPT.read_text()) == lapses


@pytest.mark.parametrize(("default", "release"), [("0", OLD), ("1>0", NEW)])
def test_a_pin_holds_only_against_the_default_that_it_was_made_for(machine, default, release):
    script = trial_files.pin_script(OLD, OLD_ENTRY, "0", None).replace(f"/boot/vmlinuz-{OLD}", "/")
    (grub.FOLDER / "grub.cfg").write_text(config(default, output_of(script)))
    assert boot.next_kernel() == release
