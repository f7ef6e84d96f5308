"""Which values of `--limit` let remove.yml go on. No host is contacted."""

import pytest

from plugins.plugin_utils.inventory.limit import names_hosts


@pytest.mark.parametrize("limit", ["xpu-01", "runners", "a, b", "runners:!a", "!a,b", "runners[0:1]", "&rack7"])
def test_a_host_or_a_group_is_a_name(limit):
    assert names_hosts(limit)


@pytest.mark.parametrize("limit", [None, "", " , ", "!a", "!a:!b", "!runners[0:1]"])
def test_what_only_leaves_hosts_out_names_none(limit):
    assert not names_hosts(limit)


@pytest.mark.parametrize(("text", "expected"), [("", False), ("\r\n", False), ("!a\n", False), ("\n a\r\n", True)])
def test_a_file_counts_for_what_it_holds(tmp_path, text, expected):
    (tmp_path / "hosts").write_text(text)
    assert names_hosts(f"@{tmp_path}/hosts") is expected
