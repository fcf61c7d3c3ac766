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

    def said_of(self, split: str) -> str:
        if not (self.false_fails or self.false_passes):
            return ""
        ways = (self.false_fails, "failed", "passed"), (self.false_passes, "passed", "failed")
        found = [
            f"{estimate} of what the grader {did} should have {should}"
            if estimate
            else f"too little of what it {did} is checked to tell"
            for estimate, did, should in sorted(ways, key=lambda way: way[0] is None)
        ]
        return f"By the audit of {split}, {', and '.join(found)}."
