"""What the page and the terminal both lead with."""

from morph.analysis.diagnosis import Diagnosis
from morph.reporting.views import View

FINDINGS_SHOWN = 12


def title(views: list[View]) -> str:
    if len(views) > 1:
        languages = {view.name.split(" (")[0] for view in views}
        return f"Inflection in {len(views)} {'languages' if len(languages) == len(views) else 'data sets'}"
    task = views[0].conditions[0].lexicon.language.task
    return f"{views[0].name} {task}" if task else f"Inflection in {views[0].name}"


def leading_findings(diagnosis: Diagnosis, views: list[View]) -> list[str]:
    """With several languages, those about them all and those that put a figure in doubt. A view has the others."""
    return [
        finding.text
        for finding in diagnosis.statements
        if len(views) == 1 or not finding.data or finding.kind in {"difference", "dev", "caveat"}
    ]


def recipes(diagnosis: Diagnosis) -> str:
    return ", ".join(sorted({c.labels["recipe"] for c in diagnosis.study.conditions if "recipe" in c.labels}))
