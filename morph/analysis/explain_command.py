"""The overrides that name a slice, and the whole command that looks for its cause."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from morph.analysis.conditions import Condition
from morph.common.quoting import for_shell, override
from morph.data.slices import Slice
from morph.runs.folder import RunFolder

_REPLACED = re.compile(r"[+~]*(seed|ablation|experiment|study|output|data\.path)\b")


def slice_overrides(chosen: Slice) -> str:
    """What to add to a training command to remove the slice, quoted for a shell."""
    return " ".join(map(for_shell, ["ablation=slice", *_options(chosen)]))


def explain_command(condition: Condition, chosen: Slice) -> str:
    """It repeats the condition's settings in its own study. It is empty if morph did not train the condition."""
    if condition.is_outside or not condition.folders:
        return ""
    folder = Path(min(condition.folders.values())).absolute()
    config = RunFolder(folder).config()
    settings = config["settings"]
    arguments = ["python", "-m", "morph.train", "-m"]
    if config.get("config_dir"):
        arguments += ["--config-dir", config["config_dir"]]
    given = config["overrides"] if "overrides" in config else _overrides_of_format_1(settings)
    arguments += ["experiment=explain", *(text for text in given if not _REPLACED.match(text))]
    if path := settings["data"].get("path"):
        arguments.append(override("data.path", path))
    arguments += [override("output", str(folder.parent.parent)), override("study", folder.parent.name)]
    return " ".join(map(for_shell, [*arguments, *_options(chosen)]))


def _overrides_of_format_1(settings: Mapping[str, Any]) -> list[str]:
    """Those runs stored no overrides. Their data and kind of model can be named; the recipe is today's."""
    data = settings["data"]
    return [
        *(f"{section}={settings[section]['name']}" for section in ("data", "split", "groups", "script", "model")),
        *(override(f"data.{key}", data[key]) for key in ("encoding", "sheet", "size") if data.get(key)),
        *(override(f"+data.columns.{role}", str(name)) for role, name in (data.get("columns") or {}).items()),
    ]


def _options(chosen: Slice) -> list[str]:
    fields = {field: value for field, value in chosen._asdict().items() if value}
    return [override(f"ablation.{field}", value[0] if len(value) == 1 else value) for field, value in fields.items()]
