import math

import pytest
import yaml

from gripper_guard.errors import InputError
from gripper_guard.files import limits
from gripper_guard.files.reading import yaml_reader
from gripper_guard.files.reading.json_reader import parse_json
from gripper_guard.files.reading.yaml_reader import parse_yaml


@pytest.fixture(autouse=True, params=["CSafeLoader", "SafeLoader"])
def _with_and_without_libyaml(request, monkeypatch):
    monkeypatch.setattr(yaml_reader, "_LOADER", getattr(yaml, request.param, yaml.SafeLoader))


def parse(text, **options):
    [document] = parse_yaml(text, "f.yaml", **options)
    return document


def test_the_tree_is_what_pyyaml_reads_when_all_scalars_are_text():
    text = "a: &x [1, {b: no}]\nc:\n  - *x\n  - |\n    two\n    lines\n'd e': \"010\"\n"
    assert parse(text).value == yaml.load(text, yaml.BaseLoader)


def test_merged_keys_yield_to_written_ones_as_in_pyyaml():
    text = "a: &a {p: u, q: v}\nb: &b {q: w, r: x}\nc: {p: z, <<: [*a, *b]}\n"
    assert parse(text).value == yaml.safe_load(text)


def test_an_error_names_the_file_the_line_and_the_key():
    points = parse("# title\npoints:\n- v: [1,\n      x]\n").fields(["points"])["points"]
    with pytest.raises(InputError) as refusal:
        points.items()[0].fields(["v"])["v"].numbers()
    assert str(refusal.value) == "f.yaml, line 4: points[0].v[1]: 'x' is not a number"


@pytest.mark.parametrize(
    ("typed", "number"),
    [("5e-1", 0.5), ("'0.5'", 0.5), ("010", 10), ("08", 8), (".5", 0.5), ("+5.", 5), ("1E3", 1000),
     ("\N{MINUS SIGN}2", -2), ("!!float 3", 3), ("'5\N{NO-BREAK SPACE}'", 5)],
)  # fmt: skip
def test_numbers_are_read_in_base_ten(typed, number):
    assert parse(f"- {typed}").numbers() == [number]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("0,5", "has a comma"), ("1,500", "has a comma"), ("1.234,5", "has a comma"),
     ("58 g", "unit 'g'"), ("2kg", "unit 'kg'"), ("5°", "unit '°'"), ("70%", "unit '%'"),
     (".nan", "not a finite"), ("-.inf", "not a finite"), ("1e999", "not a finite"),
     ("0x10", "not a number"), ("1:30", "not a number"), ("1_000", "not a number"),
     ("true", "not a number"), ("", "found nothing"), ("[1]", "found a list")],
)  # fmt: skip
def test_what_is_not_plainly_a_number_is_named(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse(f"- {typed}").numbers()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3\n", "line 3: the key 'a' is given twice, first on line 1"),
        ("a:\n\tb: 1\n", "line 2: indented with a tab"),
        ("a: 1\n\tb: 1\n", "line 2: indented with a tab"),
        ("a:\xa01\nb: 2\n", "line 1: has a no-break space"),
        ("```yaml\na: 1\n```\n", "line 1: starts with ```"),
        ("a: {b: 0,6, c: 1}\n", "line 1: a decimal comma"),
        ("a: [1, 2\nb: 3\n", "line 2: not valid YAML.*starts on line 1"),
        ("a: !!python/object/apply:os.getcwd []\n", "line 1: the tag .* is not supported"),
        ("ids: [*egg]\n", "quote text that starts"),
        ("&a [*a]\n", "no finished anchor"),
        ("a: {<<: [1]}\n", "needs keys to merge"),
        ("[1]: 2\n", "a key must be plain text"),
        ("a: \x07\n", "not valid YAML"),
        ("# nothing\n---\n", "is empty"),
    ],
)
def test_broken_yaml_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_a_tag_that_the_caller_knows_is_converted():
    document = parse("- !degrees 90", tags={"!degrees": lambda node: math.radians(node.number())})
    assert document.numbers() == [math.pi / 2]


@pytest.mark.parametrize("read", [parse_yaml, parse_json])
@pytest.mark.parametrize("depth", [limits.NESTING + 1, 200_000])
def test_nesting_is_limited(read, depth):
    assert read("[" * limits.NESTING + "]" * limits.NESTING, "f")
    with pytest.raises(InputError, match=f"limit of {limits.NESTING} levels|maximum nesting"):
        read("[" * depth + "]" * depth, "f")


@pytest.mark.parametrize(("read", "between"), [(parse_yaml, "\n---\n"), (parse_json, "\n")])
def test_documents_and_items_are_limited(read, between, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENTS", 3)
    monkeypatch.setattr(limits, "ITEMS", 2)
    assert len(read(f"[1, 2]{between}" * 3, "f")) == 3
    with pytest.raises(InputError, match="more documents than the limit of 3"):
        read(f"[1, 2]{between}" * 4, "f")
    with pytest.raises(InputError, match="more items than the limit of 2"):
        read('{"a": [1, 2, 3]}', "f")


def test_aliases_count_as_what_they_stand_for():
    levels = [f"- &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    with pytest.raises(InputError, match="more values than the limit"):
        parse("\n".join(["- &l0 [ha]", *levels]))


def test_the_number_of_aliases_is_limited():
    with pytest.raises(InputError, match="more aliases than the limit"):
        parse("- &a 1\n" + "- *a\n" * (limits.ALIASES + 1))


def test_json_is_read_a_document_at_a_time():
    first, second = parse_json('{"a":\t[1e-1, "2"]}\n\n{"a": []}\n', "f.json")
    assert first.fields(["a"])["a"].numbers() == [0.1, 2]
    assert second.value == {"a": []}


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"a": 1, "a": 2}', "f.json: the key 'a' is given twice"),
     ('{"a": 1,\n"b" 2}', "f.json, line 2: not valid JSON"), (" ", "is empty"),
     pytest.param("[" + "1," * 2 * limits.VALUES + "1]", "more values than", id="huge")],
)  # fmt: skip
def test_broken_json_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_json(text, "f.json")
