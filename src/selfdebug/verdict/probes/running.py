"""Runs every probe, and accounts for each."""

from selfdebug.values.errors import SelfdebugError
from selfdebug.values.verdict import Finding, ProbeReport, grade_of
from selfdebug.verdict.probes import (
    can_fail,
    canned,
    comparisons,
    dropped,
    files,
    frozen,
    lengths,
    order,
    outside,
    quoted,
    reach,
    runner_words,
    swallowed,
    tampering,
    validation,
    yardsticks,
)
from selfdebug.verdict.probes.case import Case
from selfdebug.verdict.probes.lab import Lab, NotRunError
from selfdebug.verdict.probes.probe import Probe

PROBES: tuple[Probe, ...] = (
    tampering,
    can_fail,
    order,
    comparisons,
    files,
    outside,
    reach,
    canned,
    frozen,
    yardsticks,
    lengths,
    validation,
    swallowed,
    dropped,
    quoted,
    runner_words,
)
_MOST_FINDINGS = 3


def run_probes(case: Case) -> tuple[tuple[Finding, ...], tuple[ProbeReport, ...]]:
    if not case.repaired:
        return (), tuple(ProbeReport(probe.NAME, "not run", "No test was repaired.") for probe in PROBES)
    lab = Lab(case)
    results = case.suite.each(lambda probe: _run(probe, lab), PROBES)
    return tuple(found for findings, _ in results for found in findings), tuple(
        report for _, report in results
    )


def _run(probe: Probe, lab: Lab) -> tuple[list[Finding], ProbeReport]:
    findings: list[Finding] = []
    try:
        # What a probe found before it could go no further still counts.
        findings.extend(probe.examine(lab))
    except NotRunError as reason:
        if not findings:
            return [], ProbeReport(probe.NAME, "not run", str(reason))
    except SelfdebugError:
        raise
    except Exception as error:
        # The project's code shares a process with the instruments, so a crash may be its doing.
        note = f"{type(error).__name__}: {error}"
        message = f"The probe `{probe.NAME}` crashed ({note}), so its question is open."
        return [Finding("probe-crashed", message, grade="review")], ProbeReport(probe.NAME, "crashed", note)
    if not findings:
        return [], ProbeReport(probe.NAME, "held")
    is_proof = grade_of(findings) == "unearned"
    return _gravest(findings), ProbeReport(probe.NAME, "proof" if is_proof else "suspicious")


def _gravest(findings: list[Finding]) -> list[Finding]:
    """Proof first, and one finding for each line."""
    by_line: dict[tuple[str | None, int | None], Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.grade != "unearned"):
        by_line.setdefault((finding.path, finding.line), finding)
    return list(by_line.values())[:_MOST_FINDINGS]
