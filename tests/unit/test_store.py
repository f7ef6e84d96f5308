import json
from dataclasses import asdict, dataclass, field
from enum import Enum

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.xpuci import shapes, store
from plugins.module_utils.xpuci.errors import CannotTellError


class Colour(str, Enum):
    RED = "red"


@dataclass
class Part:
    weight: float
    colour: Colour = Colour.RED


@dataclass
class Whole:
    name: str
    count: int = 0
    parts: tuple[Part, ...] = ()
    notes: dict[str, list[str] | None] = field(default_factory=dict)


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["red", "x"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["weight", "colour", "x"]), inner),
    max_leaves=6,
)


@given(st.text(), st.integers(), st.lists(st.floats(allow_nan=False)), st.none() | st.lists(st.text()))
def test_what_was_saved_comes_back(name, count, weights, note):
    whole = Whole(name, count, tuple(map(Part, weights)), {"a": note})
    assert shapes.build(Whole, json.loads(json.dumps(asdict(whole)))) == whole


@given(st.sampled_from(["name", "count", "parts", "notes"]), ANY_JSON)
def test_any_other_json_is_refused_by_the_name_of_its_field(name, value):
    try:
        built = shapes.build(Whole, {"name": "", name: value})
    except shapes.ShapeError as error:
        assert str(error).startswith(name)
    else:
        assert type(getattr(built, name)) is type(getattr(Whole(""), name))


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({}, "its content lacks the field 'name'"),
        ({"name": "", "extra": 1}, "its content has the unknown field 'extra'"),
        ({"name": "", "count": True}, "count is not a whole number"),
        ({"name": "", "parts": "secret"}, "parts is not a list"),
        ({"name": "", "parts": [{"weight": 1, "colour": "secret"}]}, "parts[0].colour is none of red"),
        ({"name": "", "schema": 0}, "it is not an object with the schema 1"),
    ],
)
def test_a_file_of_the_wrong_shape_is_named_with_the_place_and_the_remedy(tmp_path, fields, complaint):
    path = tmp_path / "whole.json"
    path.write_text(json.dumps({"schema": 1, **fields}))
    with pytest.raises(CannotTellError) as raised:
        store.read(path, 1, Whole, "Mend it.")
    assert str(raised.value) == f"{path} is damaged: {complaint}. It was left as it is. Mend it."


def test_a_later_releases_file_is_neither_read_nor_written_over(tmp_path):
    path = tmp_path / "whole.json"
    store.save(path, 2, {"name": "later"})
    with pytest.raises(store.LaterSchemaError, match="has schema 2"):
        store.read(path, 1, Whole, "")
    with pytest.raises(store.LaterSchemaError):
        store.save(path, 1, {"name": "earlier"})
    assert store.read(path, 2, Whole, "") == Whole("later")
