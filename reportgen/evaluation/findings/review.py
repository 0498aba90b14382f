"""Every check, and the order in which a reviewer should hear of its findings."""

from reportgen.evaluation.findings import classifiers, comparison, data, regressors, thresholds
from reportgen.evaluation.findings.finding import Case, Finding

BY_IMPORTANCE = (
    "scores-inverted",
    "suspiciously-perfect",
    "slice-regression",
    "target-unreachable",
    "no-skill",
    "identical-models",
    "unknown-label",
    "rows-dropped",
    "few-examples",
    "threshold-from-test-rows",
    "outliers-dominate",
    "class-never-predicted",
    "metrics-disagree",
    "new-errors",
    "biased",
    "r2-misleads",
    "class-imbalance",
    "miscalibrated",
    "probabilities-clipped",
    "scores-binned",
)
OF_PROBABILITIES = ("miscalibrated", "probabilities-clipped")


def review(case: Case) -> list[Finding]:
    if not case.models:
        return []
    checks = [*data.CHECKS, *comparison.CHECKS]
    if case.setting.task == "regression":
        checks += regressors.CHECKS
    else:
        checks += [*classifiers.CHECKS, *thresholds.CHECKS]
    found = [finding for check in checks for finding in check(case)]
    # Advice on upside-down probabilities would only distract from turning them over.
    inverted = {finding.model for finding in found if finding.code == "scores-inverted"}
    found = [own for own in found if not (own.model in inverted and own.code in OF_PROBABILITIES)]
    return sorted(found, key=lambda finding: BY_IMPORTANCE.index(finding.code))
