import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xpuci_actions.inputs import Inputs

from plugins.module_utils.xpuci.errors import UsageError

NAMES = st.from_regex(r"[A-Za-z_][A-Za-z0-9_]{0,8}", fullmatch=True)
LINES = st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=12).map(str.strip)


@given(st.lists(NAMES, unique=True, max_size=4), st.sampled_from([", ", ",", " ", "\n", "\r\n"]))
def test_a_list_reads_the_same_however_it_is_typed(words, separator):
    assert Inputs({"x": separator.join(words)}).words("x") == Inputs({"x": json.dumps(words)}).words("x") == words


@given(st.lists(LINES, max_size=4))
def test_arguments_survive_quoting(arguments):
    assert Inputs({"x": shlex.join(arguments)}).arguments("x") == arguments


@given(st.dictionaries(NAMES, LINES, max_size=3), st.sampled_from(["\n", "\r\n", "\n\n  "]))
def test_variables_keep_their_values(variables, separator):
    text = separator.join(f"{name}={value}" for name, value in variables.items())
    assert Inputs({"x": text}).variables("x") == variables


def test_arguments_may_continue_over_lines():
    assert Inputs({"x": "--ipc host \\\r\n  --rm"}).arguments("x") == ["--ipc", "host", "--rm"]


@pytest.mark.parametrize(("reader", "text"), [("arguments", "'open"), ("flag", "yes"), ("number", "1.5")])
def test_an_unreadable_input_is_named(reader, text):
    with pytest.raises(UsageError, match="The input `x`"):
        getattr(Inputs({"x": text}), reader)("x")
