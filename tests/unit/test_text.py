"""Wording that many messages share."""

import pytest

from plugins.module_utils.xpuci.render.text import first_few


@pytest.mark.parametrize(("names", "text"), [("a", "a"), ("ab", "a, b"), ("abcde", "a, b and 3 more")])
def test_names_past_the_limit_are_counted(names, text):
    assert first_few(list(names), 2) == text
