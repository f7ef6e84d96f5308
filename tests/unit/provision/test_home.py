"""The Hugging Face token in a real home, as the user who runs the tests."""

import os
import pwd

import pytest

from plugins.module_utils.xpuci.provision import home
from plugins.module_utils.xpuci.provision.account_claims import Origin
from plugins.module_utils.xpuci.provision.changes import Changes
from plugins.module_utils.xpuci.spec.accounts import Token


@pytest.fixture
def file(tmp_path):
    return tmp_path / home.TOKEN_FILE


def do(step, file, token="", origin=Origin.CREATED):
    me, changes = pwd.getpwuid(os.geteuid()), Changes()
    step(home.Home(pwd.struct_passwd((*me[:5], str(file.parent), me.pw_shell)), origin), changes, Token.of(token))
    changes.carry_out()
    return changes


PROVIDE, WITHDRAW = home.Home.provide_token, home.Home.withdraw


def test_a_token_is_private_and_written_once(file):
    do(PROVIDE, file, "hf_ours")
    assert file.read_text() == "hf_ours\n"
    assert file.stat().st_mode & 0o777 == 0o600
    assert do(PROVIDE, file, "hf_ours").actions == []


def test_the_cache_is_made_once(file):
    def provide_cache(it, changes, _):
        it.provide_cache(changes)

    do(provide_cache, file)
    assert (file.parent / home.CACHE).is_dir()
    assert do(provide_cache, file).actions == []


def test_a_token_that_others_can_read_is_made_private_again(file):
    do(PROVIDE, file, "hf_ours")
    file.chmod(0o644)
    do(PROVIDE, file, "hf_ours")
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_run_with_no_token_keeps_the_last_one(file):
    for token in ("hf_first", "hf_second", ""):
        do(PROVIDE, file, token)
    assert file.read_text() == "hf_second\n"
    assert not file.with_name(home.SET_ASIDE).exists()


def test_a_token_that_was_put_there_by_hand_stays(file):
    do(PROVIDE, file)
    file.write_text("hf_by_hand")
    do(PROVIDE, file)
    assert "stays" in do(WITHDRAW, file).warnings[0]
    assert file.read_text() == "hf_by_hand"


def test_an_owners_token_comes_back_as_it_was(file):
    file.write_text("hf_theirs")
    file.chmod(0o640)
    do(PROVIDE, file, "hf_ours", Origin.LENT)
    assert file.read_text() == "hf_ours\n"
    do(WITHDRAW, file, "", Origin.LENT)
    assert file.read_text() == "hf_theirs"
    assert file.stat().st_mode & 0o777 == 0o640


def test_a_link_is_neither_followed_nor_lost(file):
    target = file.with_name("elsewhere")
    target.write_text("precious")
    file.symlink_to(target)
    do(PROVIDE, file, "hf_ours")
    do(WITHDRAW, file)
    assert file.is_symlink()
    assert target.read_text() == "precious"


def test_retirement_deletes_our_token(file):
    do(PROVIDE, file, "hf_ours")
    do(WITHDRAW, file)
    assert not file.exists()


def test_the_first_releases_token_is_known_by_the_inventory(file):
    file.write_text("hf_ours\n")
    do(PROVIDE, file, "hf_ours", Origin.INHERITED)
    do(WITHDRAW, file, "", Origin.INHERITED)
    assert not file.exists()


@pytest.mark.parametrize(("token", "stays"), [("hf_old", False), ("hf_other", True), ("", True)])
def test_a_token_with_no_record_goes_only_if_it_is_the_inventorys(file, token, stays):
    file.write_text("hf_old\n")
    do(WITHDRAW, file, token, Origin.INHERITED)
    assert file.exists() is stays
