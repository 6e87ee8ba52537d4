"""Objects that the user's own configuration names by `_target_`. Never use this on a stored run's configuration."""

import inspect
import sys
from collections.abc import Mapping
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from morph.common.errors import MorphError, describe
from morph.data.examples import digest

TARGET = "_target_"
# Their code is covered by morph's own versions, or is no part of an experiment.
_FRAMEWORKS = {"morph", "torch", "pytorch_lightning", "lightning_fabric", "torchmetrics", *sys.stdlib_module_names}


def find(config: Any, key: str) -> Any:
    """The class or function that `config` names. `key` is where it stands in the settings, for messages."""
    if not (isinstance(config, Mapping) and isinstance(config.get(TARGET), str)):
        raise MorphError(f"{key} needs a {TARGET}, such as my_module.MyClass")
    try:
        return get_object(config[TARGET])
    except (ImportError, ValueError) as error:
        raise MorphError(f"{key}: cannot import {config[TARGET]} ({describe(error.__cause__ or error)})") from None


def build(config: Mapping[str, Any], key: str) -> Any:
    find(config, key)
    try:
        return instantiate(dict(config), _convert_="all")
    except InstantiationException as error:
        raise MorphError(f"{key}: {describe(error.__cause__ or error)}") from None


def identity(config: Any, key: str) -> Any:
    """The options, with each `_target_` replaced by a version: moving or renaming a module changes no identity.

    A class lists in `not_identity` the options that cannot change its result, such as a number of workers.
    """
    if isinstance(config, list):
        return [identity(item, key) for item in config]
    if not isinstance(config, Mapping):
        return config
    target = find(config, key) if TARGET in config else None
    left_out = {TARGET, *getattr(target, "not_identity", ())}
    options = {name: identity(value, f"{key}.{name}") for name, value in config.items() if name not in left_out}
    if target is None:
        return options
    if "version" in options:  # The target has an option of that name.
        options["version_option"] = options["version"]
    return options | {"version": _version(target)}


def _version(target: Any) -> str:
    """Its name and `version`. Code outside morph that states none is known by the content of its file instead."""
    parts = [target.__name__]
    for owner in getattr(target, "__mro__", [target]):
        if isinstance(stated := vars(owner).get("version"), int | str):
            parts.append(str(stated))
        elif owner.__module__.partition(".")[0] not in _FRAMEWORKS:
            parts.append(digest(inspect.getsource(sys.modules[owner.__module__])))
    return " ".join(parts)
