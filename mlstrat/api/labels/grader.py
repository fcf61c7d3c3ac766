"""How often a grader errs in each direction, by the audit."""

from dataclasses import dataclass

from mlstrat.analysis.intervals import Estimate
from mlstrat.analysis.labels import AuditedGroup


@dataclass(frozen=True)
class GraderErrors:
    false_fails: Estimate | None
    """Among the outputs that it failed, the share that people pass."""
    false_passes: Estimate | None
    """Among those that it passed, the share that people fail."""

    @classmethod
    def of(cls, failed: AuditedGroup, passed: AuditedGroup) -> "GraderErrors":
        return cls(
            failed.share(failed.checked - failed.excluded - failed.errors), passed.share(passed.errors)
        )

    @property
    def headline(self) -> str:
        found = [
            f"{estimate} of what the grader {did} should have {should}"
            for estimate, did, should in (
                (self.false_fails, "failed", "passed"),
                (self.false_passes, "passed", "failed"),
            )
            if estimate
        ]
        return f"By the audit, {', and '.join(found)}." if found else ""
