from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils.xpuci import ownership
from plugins.module_utils.xpuci.errors import CannotTellError
from plugins.module_utils.xpuci.ownership import Claim, Ledger

SETTINGS = Ledger("settings")


def test_what_was_there_first_is_what_goes_back():
    SETTINGS.claim({"colour": Claim("red", before="blue"), "size": Claim("1")})
    SETTINGS.claim({"colour": Claim("green", before="red"), "size": Claim("2", before="1")})
    assert SETTINGS.read() == {"colour": Claim("green", before="blue"), "size": Claim("2")}


def test_what_an_older_release_proves_counts_until_it_is_released():
    ledger = Ledger("old", inherited=lambda: {"a": Claim(), "b": Claim()})
    assert set(ledger.read()) == {"a", "b"}
    assert not ownership.FOLDER.exists()
    ledger.release(["a", "b"])
    assert ledger.read() == {}


def test_only_root_can_read_the_record():
    SETTINGS.claim({"proxy": Claim("", before="http://user:password@proxy")})
    assert not ownership.FOLDER.stat().st_mode & 0o077
    assert not SETTINGS.path.stat().st_mode & 0o077


def test_writers_at_the_same_time_lose_no_claim():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: SETTINGS.claim({str(number): Claim()}), range(40)))
    assert len(SETTINGS.read()) == 40


@pytest.mark.parametrize("text", ["", '{"schema": 1, "claims": []}', '{"schema": 2, "claims": {}}'])
def test_a_record_that_cannot_be_read_is_not_written_over(text):
    SETTINGS.claim({})
    SETTINGS.path.write_text(text)
    with pytest.raises(CannotTellError, match="left as it is"):
        SETTINGS.claim({"a": Claim()})
    assert SETTINGS.path.read_text() == text
