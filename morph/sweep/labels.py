"""The names by which reports know a run's settings.

A preset that was altered says so, wherever that was done: the papers' recipe at 300 steps is `paper(steps=300)`.
"""

from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from morph.common.errors import without_folders
from morph.sweep.overrides import CONF, Composer, Request, job_settings, key_of, parse
from morph.sweep.settings import Settings

_NAMED = ("model", "ablation", "recipe", "script", "split", "groups")


def labels_of(settings: Settings, identity: dict[str, Any], request: Request, composer: Composer) -> dict[str, str]:
    names = {group: [getattr(settings, group).name] for group in _NAMED} | {"remedy": list(settings.remedy)}
    preset = request.config.hydra.runtime.choices.get("remedy")
    if len(settings.remedy) > 1 and isinstance(preset, str) and preset not in settings.remedy:
        names["remedy"] = [preset]  # A file that combines remedies, as `best` does.
    # These two are named only where they change the result.
    if "trainer" in identity:
        names["trainer"] = [request.config.hydra.runtime.choices["trainer"]]
    if "callbacks" in identity:
        names["callbacks"] = list(settings.callbacks)
    labels = {}
    for group, own in names.items():
        changes = _changes(group, own, request, composer)
        if group == "model":  # A server's address or a folder's place says nothing of the result, and is private.
            counted = {"_target_", *identity["model"]}
            changes = {key: without_folders(text) for key, text in changes.items() if key.partition(".")[0] in counted}
        listed = ", ".join(f"{key}={text}" for key, text in changes.items())
        labels[group] = ("+".join(own) or "none") + (f"({listed})" if listed else "")
    data = settings.data
    labels["data"] = Path(data.path).name if data.path else data.name
    if data.extra:
        labels["extra"] = Path(data.extra).name
    if data.size is not None:
        labels["size"] = str(data.size)
    return labels | {key: str(getattr(settings, key)) for key in ("replicate", "threads", "precision")}


def _changes(group: str, names: list[str], request: Request, composer: Composer) -> dict[str, str]:
    section = job_settings(request.config).get(group, {})
    now, preset = _flat(section), _flat(_preset(group, names, section, request, composer))
    changes = {key: _text(now.get(key)) for key in now | preset if key != "name" and now.get(key) != preset.get(key)}
    for override in request.overrides:  # A swept option is named even where it has the preset's value.
        if key_of(override).startswith(f"{group}.") and not override.startswith("~"):
            option = key_of(override).removeprefix(f"{group}.")
            changes = {key: value for key, value in changes.items() if not f"{key}.".startswith(f"{option}.")}
            changes[option] = _text(parse(override, composer.loader).value())
    return changes


def _preset(group: str, names: list[str], section: Any, request: Request, composer: Composer) -> Any:
    """What the files of these names hold, before anything altered it."""
    path = CONF / group / f"{'+'.join(names)}.yaml"
    if not names or (path.exists() and OmegaConf.to_container(OmegaConf.load(path)) == section):
        return section  # The usual case, which needs no composing.
    if not set(names) <= set(composer.loader.get_group_options(group)):  # The user's file is not named after `name`.
        chosen = request.config.hydra.runtime.choices.get(group)
        if not isinstance(chosen, str):
            return section
        names = [chosen]
    choice = names[0] if len(names) == 1 else f"[{','.join(names)}]"
    return job_settings(composer.pristine(f"{group}={choice}")).get(group, {})


def _flat(section: Any, prefix: str = "") -> dict[str, Any]:
    if not isinstance(section, dict):
        return {prefix[:-1]: section}
    return {key: value for name, part in section.items() for key, value in _flat(part, f"{prefix}{name}.").items()}


def _text(value: object) -> str:
    """As it would be typed."""
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
