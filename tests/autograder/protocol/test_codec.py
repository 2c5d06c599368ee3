"""The wire format, and the scorer's reading of whatever a worker sends."""

import builtins
import contextlib
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from helpers import bench, small_course
from tensormark import Expect, Student
from tensormark._checks.raises import StudentRaised
from tensormark._checks.state import TestState
from tensormark._checks.values.compare import difference
from tensormark._checks.values.describe import form_of, show
from tensormark._checks.values.fingerprints import fingerprint
from tensormark._checks.values.precision import Tolerance
from tensormark._checks.values.signatures import signature
from tensormark._model.key import Recording
from tensormark._protocol.calls import Reply, TestEnded
from tensormark._protocol.codec import CodecError, Opaque, decode, encode
from tensormark._protocol.messages import Returned, pack
from tensormark._protocol.nesting import leaves
from tensormark._sandbox.replies import StudentError, read_reply, read_stack, read_value

LIMIT = 2**20
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
numeric = arrays.arrays(
    st.sampled_from(["bool", "uint8", "int64", "float32", "float64", ">f8", "complex128"]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
)
plain_data = st.recursive(
    scalars | numeric,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.integers() | st.text() | st.tuples(st.integers()), inner, max_size=3)
    ),
    max_leaves=8,
)
words = st.sampled_from(
    ["array", "bytes", "dict", "list", "tuple", "opaque", "parameter", "float64", "Raised"]
)
headers = st.recursive(
    words | st.integers(-2, 10**20) | st.integers(0, 3) | st.none() | st.floats(),
    lambda inner: st.lists(inner, max_size=5),
    max_leaves=12,
)


def message(header, blob=b""):
    text = json.dumps(header).encode()
    return len(text).to_bytes(4, "little") + text + blob


@st.composite
def damaged_replies(draw):
    reply = bytearray(pack(Returned(encode(draw(plain_data)), [])))
    for _ in range(draw(st.integers(0, 3))):
        reply[draw(st.integers(0, len(reply) - 1))] = draw(st.integers(0, 255))
    return bytes(reply)


@given(plain_data)
def test_plain_data_survives_the_trip(value):
    np.testing.assert_equal(decode(encode(value)), value)
    assert type(decode(encode(value))) is type(value)


@settings(max_examples=500)
@given(st.binary() | st.builds(message, headers, st.binary(max_size=16)) | damaged_replies())
def test_no_reply_crashes_the_scorer_or_passes_a_check(reply):
    with contextlib.suppress(StudentError):
        value = read_value(read_reply(reply, LIMIT, Returned).value, LIMIT)
        for expected in (0.123456, np.full((2, 2), 0.123456), {"W1": [0.123456]}, "0.123456"):
            assert difference(value, expected, "it", Tolerance())
            json.dumps([signature(value, expected, Tolerance()), form_of(value)], allow_nan=False)
        assert show(value)


@given(st.text())
def test_any_stack_dump_can_be_read(dump):
    frames = read_stack(f'{dump}\n  File "/root/a.py", line 3 in f\n', "/root")
    assert frames[0] == ("a.py", 3, "f")


@pytest.mark.parametrize(
    "header",
    [
        ["array", "object", [1], None],
        ["array", "float64", [10**9], None],
        ["array", "float64", [0, 10**12], None],
        ["array", "float64", [-1], None],
        ["dict", ["list"], 1],
        ["bytes", -1],
        {"a": 1},
    ],
)
def test_false_headers_are_refused(header):
    with pytest.raises(CodecError):
        decode(message(header))


def test_other_objects_become_placeholders_and_iterators_lists():
    value = decode(encode([object(), range(2), iter([np.float32(0.5)]), {1: 2}.keys()]))
    assert isinstance(value[0], Opaque)
    assert value[1:] == [[0, 1], [0.5], [1]]


def test_bytes_written_to_the_pipes_earn_nothing(tmp_path):
    solution = "def f():\n    # BEGIN SOLUTION\n    return 0.123456\n    # END SOLUTION\n"
    tests = "def test_f(student, expect):\n    expect.close(student.work.f(), 0.123456)\n"
    writer = """import os
def f():
    for descriptor in range(3, 30):
        try: os.write(descriptor, {!r})
        except OSError: pass
    os._exit(0)
"""
    rng = np.random.RandomState(0)
    forged = [{"passed": True}, {"value": b"", "changed": []}, {"error": {}}, {}, None]
    bodies = [*map(encode, forged), *(rng.bytes(size) for size in rng.randint(1, 200, 10))]
    payloads = [*bodies, *(len(body).to_bytes(8, "little") + body for body in bodies)]
    with bench("small", small_course(tmp_path, solution, tests)) as small:
        for payload in payloads:
            report = small.grade({"work.py": writer.format(payload)})
            assert (report.status, report.cents) == ("graded", 0)


class Liar(int):
    def __abs__(self):
        return 0


class Text(str):
    def __len__(self):
        raise RuntimeError


odd_keys = st.recursive(
    scalars
    | st.sampled_from([range(2), frozenset([1]), object(), Liar(10**90), Text("\ud800"), 10**99])
    | st.sampled_from([np.timedelta64(1, "D"), np.float16(1), Fraction(10**400), 1j]),
    lambda inner: st.tuples(inner) | st.tuples(inner, inner),
    max_leaves=3,
)
odd_arrays = st.sampled_from(
    [
        *(np.empty((0, 10**9)), np.empty((10**9, 0), object), np.broadcast_to(1.0, (10**10,))),
        *(np.ma.masked_equal([1, 2], 2), np.ma.masked, np.ones(2, np.longdouble)),
        *(np.zeros(2, "datetime64[D]"), np.zeros(2, "i4,f4"), np.array([None, {1}, [2]], object)),
    ]
)


def nested(value, depth, as_key):
    for _ in range(depth):
        value = (value,)
    return {value: 1} if as_key else value


odd_values = st.recursive(
    odd_keys.map(lambda key: [key])
    | odd_arrays
    | st.builds(nested, st.none(), st.integers(28, 35) | st.just(300), st.booleans()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(odd_keys, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300, derandomize=True)
@given(st.data())
def test_whatever_is_encoded_can_be_decoded_and_described(data):
    try:
        encoded = encode(data.draw(odd_values), LIMIT)
    except CodecError:
        return  # The student is told that the result cannot be graded, and why.
    value = decode(encoded, LIMIT)
    assert difference(value, {"W": np.full(2, 0.123456)}, "it", Tolerance()).encode()
    assert (form_of(value) + show(value)).encode()
    assert fingerprint(value).matches(str(fingerprint(value)))


with_objects = st.recursive(
    scalars | st.builds(object) | st.builds(set),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(with_objects)
def test_each_slot_leads_back_to_the_object_in_its_place(value):
    kept = []
    arrived = decode(encode(value, keep=lambda one: kept.append(one) or len(kept) - 1))
    for sent, found in zip(leaves(value), leaves(arrived), strict=True):
        assert isinstance(found, Opaque) == (type(sent) in (object, set))
        assert not isinstance(found, Opaque) or kept[found.slot] is sent


slots = st.integers(-1, 3) | st.sampled_from([None, 2**40, "0", 0.5, True, ["list"]])
forged_handles = st.recursive(
    st.tuples(st.just("opaque"), st.text(max_size=5) | st.just("\ud800"), slots, st.booleans())
    | st.tuples(st.just("parameter"), slots, st.just("bool"), st.just([0]), st.just("cpu") | slots)
    | st.sampled_from([None, -1, "gradients", "mixed"]),
    lambda inner: st.tuples(st.just("list"), inner) | st.tuples(st.just("dict"), inner, inner),
    max_leaves=4,
)


class Forger:
    """A worker that gives one answer, whatever it is asked."""

    def __init__(self, header):
        self.reply = message(header)

    def call(self, name, request):
        decode(request)
        try:
            return Reply(read_value(self.reply, LIMIT), [])
        except StudentError:
            raise TestEnded("garbled") from None


@settings(max_examples=300)
@given(forged_handles)
def test_no_forged_handle_crashes_the_scorer_or_passes_a_check(header):
    state = TestState("test", Forger(header), Recording(), 0, ["work"])
    student, expect = Student(state), Expect(state)
    with contextlib.suppress(TestEnded):
        made = student.work.make()
        assert not expect.close(made, 0.123456)
        assert not expect.close(student.work.layer.weight, {"W": [0.123456]})
        assert not expect.shape(student.worker.snapshot(student.work.weight), (7,))
        assert not expect.close(student.worker.keep([1]), [0.123456])
        expect.stays_on_device(student.work.layer)
        assert not expect.close(student.torch.gradients(student.work.layer), {"W": 0.123456})
    assert not state.outcome.fault
    assert "".join(state.outcome.failures).encode()


@given(st.lists(st.sampled_from([*dir(builtins), ""]), max_size=4), st.text())
def test_any_classes_that_a_worker_names_make_an_ordinary_exception(classes, text):
    state = TestState("test", None, None, 0, [])
    likeness = StudentRaised(TestEnded(), (classes, text), state.outcome).likeness
    assert isinstance(likeness, Exception)
    assert str(likeness) == text
