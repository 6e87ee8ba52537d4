"""What the page and the terminal both lead with."""

from morph.analysis.diagnosis import Diagnosis
from morph.analysis.findings import Finding
from morph.reporting.views import View

FINDINGS_SHOWN = 12
# Kinds of finding.
_WARNINGS = {"difference", "dev", "caveat"}
_PORTRAITS = {"accuracy", "group", "dull", "slice"}


def title(views: list[View]) -> str:
    if len(views) > 1:
        languages = {view.name.split(" (")[0] for view in views}
        return f"Inflection in {len(views)} {'languages' if len(languages) == len(views) else 'data sets'}"
    task = views[0].conditions[0].lexicon.language.task
    return f"{views[0].name} {task}" if task else f"Inflection in {views[0].name}"


def leading_findings(diagnosis: Diagnosis, views: list[View]) -> list[str]:
    """With several languages, those about them all and those that put a figure in doubt. A view has the others."""
    return _in_order([f for f in diagnosis.statements if len(views) == 1 or not f.data or f.kind in _WARNINGS])


def findings_of(diagnosis: Diagnosis, view: View) -> list[str]:
    return [view.shorten(text) for text in _in_order([f for f in diagnosis.statements if f.data == view.data])]


def _in_order(findings: list[Finding]) -> list[str]:
    """One condition's portrait, then what the ablations did to it. Further portraits must not bury the comparisons."""
    portrayed = list(dict.fromkeys(finding.condition for finding in findings if finding.kind in _PORTRAITS))
    is_crowded = len(findings) > FINDINGS_SHOWN

    def place(finding: Finding) -> int:
        if finding.kind in _PORTRAITS and finding.condition != portrayed[0]:
            return 4 if is_crowded else 2
        return {"ablation": 1, "contrast": 3}.get(finding.kind, 0)

    return [finding.text for finding in sorted(findings, key=place)]


def recipes(diagnosis: Diagnosis) -> str:
    used = {condition.labels["recipe"] for condition in diagnosis.study.conditions if condition.follows_recipe}
    return ", ".join(sorted(used))
