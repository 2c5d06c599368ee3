"""What the audit says of `needs`, of carried credit, and of mistakes that students cannot see."""

from helpers import write_files
from tensormark_tools import Course

WORK = """
    def negate(x):
        # BEGIN SOLUTION
        return -x
        # END SOLUTION


    class Mirror:
        def forward(self, x):
            # BEGIN SOLUTION
            return negate(x)
            # END SOLUTION

        def backward(self, x):
            # BEGIN SOLUTION
            return self.forward(x)
            # END SOLUTION
"""
CALLS = {"negate": "negate", "forward": "Mirror().forward", "backward": "Mirror().backward"}
ALL_NEEDS = {"forward": ["negate"], "backward": ["negate"]}


def audit(folder, needs, calls=CALLS, setting="carry_forward = true", files=()):
    config = f'format = 1\ntitle = "Mirror"\nfiles = ["work.py"]\n{setting}\n'
    course = {"solutions/mirror/work.py": WORK, "assignments/mirror/README.md": "# Mirror"}
    for name, call in calls.items():
        config += f'[[problems]]\nid = "{name}"\ntitle = "{name}"\npoints = 1\n'
        config += f'covers = ["work.{CALLS[name].replace("()", "")}"]\n'
        config += f"needs = {needs.get(name, [])}\n"
        course[f"assignments/mirror/tests/test_{name}.py"] = (
            f"def test_it(student, expect): expect.close(student.work.{call}(3), -3)"
        )
    course["assignments/mirror/assignment.toml"] = config
    return Course(write_files(folder, course | dict(files))).audit("mirror")


def failures(found):
    return [failure for claim in found.claims for failure in claim.failures]


def test_a_missing_need_fails_only_with_carry_forward_and_never_within_a_class(tmp_path):
    needs = {"backward": ["negate"]}
    assert failures(audit(tmp_path, needs)) == [
        "tests/test_forward.py::test_it runs work.negate. Add negate to the `needs` of forward."
    ]
    assert audit(tmp_path, needs, setting="").passed
    assert audit(tmp_path, ALL_NEEDS).passed
    assert audit(tmp_path, {"forward": ["negate"], "backward": ["forward"]}).passed


def test_a_test_that_never_uses_its_own_code_gives_the_starter_carried_credit(tmp_path):
    found = audit(tmp_path, ALL_NEEDS, CALLS | {"forward": "negate"})
    assert failures(found) == [
        "It earns points in tests/test_forward.py::test_it by carry_forward, without its own code."
    ]


def test_a_mistake_that_only_a_hidden_test_catches_is_remarked_on(tmp_path):
    files = {
        "solutions/mirror/mistakes/never_positive.py": "'Hint.'\ndef negate(x): return -abs(x)",
        "solutions/mirror/mistakes/unchanged.py": "'Hint.'\ndef negate(x): return x",
        "assignments/mirror/tests/hidden/test_signs.py": """
            from gradescope_utils.autograder_utils.decorators import tags
            @tags("negate")
            def test_below_zero(student, expect): expect.close(student.work.negate(-2), 2)
        """,
    }
    found = audit(tmp_path, ALL_NEEDS, files=files)
    assert found.passed
    assert [remark.rpartition(": ")[2] for remark in found.remarks] == ["never_positive."]
