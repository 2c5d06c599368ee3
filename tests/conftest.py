import os

import pytest
from hypothesis import HealthCheck, settings

import helpers
from tensormark_tools._course.scaffold import new_assignment

# Many containers set this. Each of the tests' thousands of processes would compile tensormark anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mlp():
    with helpers.bench("mlp") as bench:
        yield bench


@pytest.fixture
def course(tmp_path):
    """A course that holds the small assignment of `tensormark new`, named demo."""
    new_assignment(tmp_path / "course", "demo")
    return tmp_path / "course"
