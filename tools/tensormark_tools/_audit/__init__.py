"""Test an assignment's tests: right code passes, wrong code fails, and nothing leaks."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark_tools._audit.audit import audit_assignment
    from tensormark_tools._audit.display import show
    from tensormark_tools._audit.findings import Audit
else:
    __getattr__ = import_on_use(__name__)

__all__ = ["Audit", "audit_assignment", "show"]
