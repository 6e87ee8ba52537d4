"""Find the rare classes of words that an inflection model fails on, and test why."""

from importlib import import_module

# Imported on first use: analysis never needs torch, and prediction never needs pandas.
_HOMES = {
    "Example": "morph.data.examples",
    "Hypothesis": "morph.data.examples",
    "Inflector": "morph.learners.inflector",
    "InflectionModule": "morph.training.module",
    "MorphError": "morph.common.errors",
    "contrast": "morph.analysis.contrasts",
    "diagnose": "morph.analysis.diagnosis",
    "load_study": "morph.analysis.study",
    "write_report": "morph.reporting.publish",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'morph' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
