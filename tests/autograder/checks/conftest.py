import pytest

from tensormark import Expect, Student
from tensormark._checks.state import TestState
from tensormark._protocol.calls import Reply
from tensormark._protocol.codec import decode
from tensormark._worker.calling.calls import perform
from tensormark._worker.state import preserved


class InProcess:
    def call(self, name, request):
        reply = perform(request, 2**20)
        return Reply(decode(reply.value), reply.changed)


@pytest.fixture
def in_process(tmp_path):
    """Return `student`, `expect` and their state, for modules that this process can import."""

    def start(modules, recording=None):
        state = TestState("test", InProcess(), recording, 0, modules)
        return Student(state), Expect(state), state

    with preserved(str(tmp_path)):
        yield start
