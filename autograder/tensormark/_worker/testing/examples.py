"""Make Hypothesis try the same examples on every run and for every student, whatever the clock."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any


def fix_examples(tests: Iterable[object]) -> None:
    """Call it after collection, with test functions and classes: a suite may load a profile."""
    hypothesis: Any = sys.modules.get("hypothesis")
    if hypothesis is None:
        return
    settings, checks = hypothesis.settings, hypothesis.HealthCheck
    # The second would object to a parametrised method, unless Hypothesis's plugin is loaded.
    unchecked = [check for check in checks if check.name in ("too_slow", "differing_executors")]

    def fixed(given: Any) -> Any:
        return settings(
            given,
            derandomize=True,
            database=None,
            deadline=None,
            print_blob=False,
            report_multiple_bugs=False,
            phases=[phase for phase in given.phases if phase.name != "explain"],  # It is slow.
            suppress_health_check=[*given.suppress_health_check, *unchecked],
        )

    settings.register_profile("tensormark", fixed(settings.default))
    settings.load_profile("tensormark")
    for test in tests:
        owner = getattr(test, "__func__", test)
        for name in ("_hypothesis_internal_use_settings", "settings"):  # `@given`; a state machine.
            if isinstance(getattr(owner, name, None), settings):
                setattr(owner, name, fixed(getattr(owner, name)))
    # Newer versions also draw the constants that they find in local files, the student's included.
    providers: Any = sys.modules.get("hypothesis.internal.conjecture.providers")
    if hasattr(providers, "is_local_module_file"):
        providers.is_local_module_file = lambda path: False
