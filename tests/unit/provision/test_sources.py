"""Whose apt sources are whose, on real files."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision import foreign_sources, sources
from plugins.module_utils.xpuci.spec import source_entries
from plugins.module_utils.xpuci.spec.apt_source import Source, rivals
from plugins.module_utils.xpuci.spec.work import Work

VENDORS = ["/kobuk-team/intel-graphics", "repositories.intel.com/gpu/"]
PPA = "https://ppa.example/kobuk-team/intel-graphics/ubuntu"
DOCKER = Source("docker", "https://docker.example/linux/ubuntu", "noble", "stable", "file:///unused", [], "unused")
LINE, STANZA = f"deb {PPA} noble main", f"Types: deb\nURIs: {PPA}\nSuites: noble\nComponents: main\n"
MARK = "# Disabled by xpuci, which has its own source for these packages:"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(source_entries, "APT", tmp_path)
    for name in ("sources.list.d", "keyrings"):
        (tmp_path / name).mkdir()
    return tmp_path / "sources.list.d"


def switch_off():
    return foreign_sources.switch_off(rivals(foreign_sources.entries(), [], VENDORS))


def as_the_first_release_wrote(name, url, component="main"):
    sources.source_file(name).write_text(f"Types: deb\nURIs: {url}\nSuites: noble\nComponents: {component}\n")
    sources.keyring(name).write_bytes(b"key")


def test_a_vendors_entry_is_commented_out_and_nothing_else(folder):
    (folder / "mixed.list").write_text(f"deb https://mirror.example/ubuntu noble main\n{LINE}\n")
    switch_off()
    assert (folder / "mixed.list").read_text() == f"deb https://mirror.example/ubuntu noble main\n{MARK}\n# {LINE}\n"
    assert switch_off() == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("comment.list", f"deb https://mirror.example/ubuntu noble main # not {PPA}\n"),
        ("key.list", "deb [signed-by=/keys/kobuk-team/intel-graphics/key.gpg] https://mirror.example/u noble main\n"),
        ("neighbour.list", "deb https://ppa.example/kobuk-team/intel-graphics-tools/ubuntu noble main\n"),
        ("off.sources", f"{STANZA}Enabled: No\n"),
        ("shared.sources", STANZA.replace(PPA, f"https://mirror.example/ubuntu\n {PPA}")),
        ("named.sources", STANZA.replace(PPA, "https://mirror.example/ubuntu") + f"X-Note: not {PPA}\n"),
    ],
)
def test_a_source_that_only_mentions_a_vendor_stays_on(folder, name, text):
    (folder / name).write_text(text)
    assert switch_off() == []


_FILLERS = ["", "# note", "#", "# \udcff"]
_TEXTS = {
    ".list": st.lists(st.sampled_from([LINE, f" {LINE} # note", " ", *_FILLERS])),
    ".sources": st.lists(st.sampled_from([STANZA.strip(), "Signed-By:\n KEY\n .\n\tMORE", *_FILLERS])),
}


@pytest.mark.parametrize("suffix", _TEXTS)
@given(data=st.data(), ending=st.sampled_from(["\n", "\r\n"]))
def test_switching_on_gives_back_every_byte(suffix, data, ending):
    text, path = "\n".join(data.draw(_TEXTS[suffix])).replace("\n", ending), Path(f"any{suffix}")
    everything = [source_entries.parse(piece, path) for piece in source_entries.pieces(text, path)]
    disabled = foreign_sources.disable(text, path, list(filter(None, everything)))
    assert not any(source_entries.parse(piece, path) for piece in source_entries.pieces(disabled, path))
    assert foreign_sources.enable(disabled, path) == text


@given(st.text(), st.sampled_from([".list", ".sources"]))
def test_any_text_can_be_read(text, suffix):
    path = Path(f"any{suffix}")
    pieces = source_entries.pieces(text, path)
    assert all(entry.addresses for piece in pieces if (entry := source_entries.parse(piece, path)))
    assert "".join(pieces) == text


def test_what_someone_writes_in_a_switched_off_file_outlasts_the_way_back(folder):
    file = folder / "ppa.sources"
    file.write_text(STANZA)
    switch_off()
    addition = "# ask Kim first\n\n" + STANZA.replace(PPA, "https://mirror.example/ubuntu")
    file.write_text(file.read_text() + addition)
    sources.give_back([], check_mode=False)
    assert file.read_text() == STANZA + addition


def test_a_switched_off_file_that_someone_has_deleted_is_listed(folder):
    (folder / "ppa.list").write_text(LINE)
    switch_off()
    (folder / "ppa.list").unlink()
    assert sources.give_back([], False).left == [f"apt source {folder}/ppa.list: someone has changed it since"]


def test_a_linked_source_stays_a_link_and_keeps_its_mode(folder, tmp_path):
    (tmp_path / "managed").write_text(LINE)
    (tmp_path / "managed").chmod(0o600)
    (folder / "ppa.list").symlink_to(tmp_path / "managed")
    assert switch_off()
    assert (folder / "ppa.list").is_symlink()
    assert (tmp_path / "managed").stat().st_mode & 0o777 == 0o600


def test_a_sources_password_is_not_in_its_entry(folder):
    (folder / "private.list").write_text("deb https://kim:s3cret@mirror.example/ubuntu noble main\n")
    assert foreign_sources.entries()[0].addresses == ["mirror.example/ubuntu"]


@pytest.mark.parametrize("url", [DOCKER.url, "http://docker.example/linux/ubuntu/"])
def test_the_admins_source_for_the_same_repository_is_used_in_place_of_ours(folder, url):
    text = f"deb [arch=amd64 signed-by=/etc/apt/keyrings/docker.asc] {url} noble stable\n"
    (folder / "docker.list").write_text(text)
    assert sources.ensure([DOCKER], []) == Work()
    assert (folder / "docker.list").read_text() == text


@pytest.mark.parametrize("wanted", [[DOCKER], []], ids=["its own role", "an earlier role"])
def test_our_source_yields_to_one_that_someone_adds_for_the_same_repository(folder, wanted):
    as_the_first_release_wrote("docker", DOCKER.url, "stable")
    (folder / "docker.list").write_text(f"deb {DOCKER.url} noble stable\n")
    sources.ensure(wanted, [])
    assert [file.name for file in folder.iterdir()] == ["docker.list"]


@pytest.mark.parametrize("line", [f"deb {DOCKER.url} noble nightly", f"deb-src {DOCKER.url} noble stable"])
def test_an_entry_that_would_clash_with_ours_and_cannot_stand_in_for_it_is_refused(folder, line):
    (folder / "docker.list").write_text(line)
    with pytest.raises(XpuciError, match=r"docker\.list has an entry .* Add that component"):
        sources.ensure([DOCKER], [])


def test_what_the_first_release_commented_out_comes_back_and_ours_makes_way(folder):
    as_the_first_release_wrote("docker", DOCKER.url, "stable")
    (folder / "docker.list").write_text(f"{MARK}\n# deb {DOCKER.url} noble stable\n")
    sources.give_back([], check_mode=False)
    assert {file.name: file.read_text() for file in folder.iterdir()} == {
        "docker.list": f"deb {DOCKER.url} noble stable\n"
    }


def test_a_source_of_ours_that_someone_has_edited_is_left():
    as_the_first_release_wrote("oneapi", "https://oneapi.example")
    sources.LEDGER.claim({})
    sources.source_file("oneapi").write_text(STANZA)
    assert "someone has changed" in sources.give_back(["oneapi"], check_mode=False).left[0]
    assert sources.keyring("oneapi").exists()


def test_a_step_that_fails_puts_back_the_source_of_the_route_before():
    as_the_first_release_wrote("intel-ppa", PPA)
    before = sources.source_file("intel-ppa").read_bytes()

    def step():
        with sources.undone_on_failure():
            assert sources.ensure([], VENDORS).changes
            raise XpuciError("No such set.")

    with pytest.raises(XpuciError, match="No such set"):
        step()
    assert sources.source_file("intel-ppa").read_bytes() == before
    assert sources.keyring("intel-ppa").read_bytes() == b"key"


def test_backports_come_from_the_hosts_own_mirror(tmp_path):
    (tmp_path / "sources.list").write_text("deb http://mirror.example/debian trixie main\n")
    sources.add_backports("trixie")
    assert (
        "URIs: http://mirror.example/debian\nSuites: trixie-backports" in sources.source_file("backports").read_text()
    )
