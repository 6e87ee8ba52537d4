"""From overrides to one configuration for each job."""

import difflib
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.config_loader import ConfigLoader
from hydra.core.hydra_config import HydraConfig
from hydra.core.object_type import ObjectType
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from morph.common.errors import MorphError

_PACKAGE = Path(__file__).parent.parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
_MOST_JOBS = 10_000
_PLAIN_SEED = re.compile(r"seed=(\d+)")


class Request(NamedTuple):
    """One job as Hydra composed it, not yet checked."""

    overrides: list[str]
    config: DictConfig  # With Hydra's own node. Jobs that differ only in a plain seed share it.
    settings: dict[str, Any]  # Resolved, and with this job's seed.


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def parse(argument: str, loader: ConfigLoader) -> Override:
    try:
        return OverridesParser.create(loader).parse_overrides([argument])[0]
    except HydraException:
        key, _, value = argument.partition("=")
        advice = f"quote the value, as in \"{key}='{value}'\"" if value else "write options as key=value"
        raise MorphError(f"cannot read {argument}: {advice}") from None


def job_settings(config: DictConfig) -> dict[str, Any]:
    """All but Hydra's own node, with interpolations as they were written."""
    whole: Any = OmegaConf.to_container(config)
    return {key: value for key, value in whole.items() if key != "hydra"}


class Composer:
    """Composes the jobs of the sweep whose own configuration is `master`."""

    def __init__(self, loader: ConfigLoader, master: DictConfig) -> None:
        self.loader, self.master = loader, master
        self._composed: dict[tuple[str, ...], DictConfig] = {}
        self._pristine: dict[str, DictConfig] = {}

    def overrides(self, arguments: Sequence[str]) -> list[Override]:
        """An experiment's grid, narrowed or extended by the command line."""
        grid = [f"{key}={value}" for key, value in (self.master.hydra.sweeper.get("params") or {}).items()]
        latest = {key_of(argument): argument for argument in [*grid, *arguments]}
        return [parse(argument, self.loader) for argument in latest.values()]

    def grid(self, arguments: Sequence[str]) -> list[list[str]]:
        """Each job's overrides. In `ablation=full,dose ablation.fraction=0.2`, the option goes only to `dose`."""
        overrides = self.overrides(arguments)
        axes = {key_of(str(override.input_line)): _values(override) for override in overrides}
        if not 0 < math.prod(map(len, axes.values())) <= _MOST_JOBS:
            raise MorphError(f"a sweep must have between 1 and {_MOST_JOBS:,} runs")
        swept = {override.key_or_group for override in overrides if override.is_sweep_override()}
        # An option that is added with + goes to every choice.
        options = [key for key, values in axes.items() if _group(key) in swept and values[0].startswith(key)]
        first_job = {key: values[0] for key, values in axes.items() if key not in options}
        takers = {}
        for option in options:
            group = _group(option)
            takers[option] = {choice for choice in axes[group] if self._has(first_job | {group: choice}, option)}
            if not takers[option]:
                raise MorphError(f"unknown option {option}; see --help")
        jobs = (
            tuple(value for key, value in zip(axes, job, strict=True) if key not in takers or takers[key] & set(job))
            for job in itertools.product(*axes.values())
        )
        return [list(job) for job in dict.fromkeys(jobs)]

    def request(self, overrides: Sequence[str]) -> Request:
        config = self.compose(overrides)
        HydraConfig.instance().set_config(config)  # For ${hydra:runtime.cwd} and its like.
        seeds = [int(match[1]) for match in map(_PLAIN_SEED.fullmatch, overrides) if match]
        with explained(self.loader):
            unresolved = OmegaConf.create(job_settings(config) | ({"seed": seeds[0]} if seeds else {}))
            settings: Any = OmegaConf.to_container(unresolved, resolve=True, throw_on_missing=True)
        return Request(list(overrides), config, settings)

    def compose(self, overrides: Sequence[str]) -> DictConfig:
        """Composing is slow, and a plain seed changes nothing but itself, so it is left out here."""
        shared = tuple(override for override in overrides if not _PLAIN_SEED.fullmatch(override))
        if shared not in self._composed:
            with explained(self.loader):
                self._composed[shared] = self.loader.load_sweep_config(self.master, list(shared))
        return self._composed[shared]

    def pristine(self, choice: str) -> DictConfig:
        """morph's own configuration with one choice made, and no experiment or override."""
        if choice not in self._pristine:
            with explained(self.loader):
                self._pristine[choice] = self.loader.load_configuration("config", [choice], RunMode.RUN)
        return self._pristine[choice]

    def _has(self, job: dict[str, str], option: str) -> bool:
        settings: Any = job_settings(self.compose(list(job.values())))
        for key in option.split("."):
            if not isinstance(settings, dict) or key not in settings:
                return False
            settings = settings[key]
        return True


def _group(key: str) -> str:
    """`ablation` for `ablation.fraction`, and nothing for a key without a dot."""
    return key.partition(".")[0] if "." in key else ""


def _values(override: Override) -> list[str]:
    if not override.is_sweep_override():
        return [str(override.input_line)]
    if not override.is_discrete_sweep():
        raise MorphError(f"{override.input_line}: a grid needs a list or a range; hydra/sweeper=optuna takes intervals")
    values = itertools.islice(override.sweep_string_iterator(), _MOST_JOBS + 1)
    return [f"{override.get_key_element()}={value}" for value in values]


@contextmanager
def explained(loader: ConfigLoader) -> Iterator[None]:
    """Hydra's messages run to a page."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        text = (str(error).strip() or str(error.__cause__)).splitlines()[0]
        if isinstance(error, MissingConfigException) and "/" in (error.missing_cfg_file or ""):
            group, _, choice = str(error.missing_cfg_file).rpartition("/")
            text = f"{group}={choice} does not exist; choose from {', '.join(loader.get_group_options(group))}"
        elif unknown := re.match(r"Could not override '([^']+)'", text):
            known = [*OmegaConf.load(CONF / "config.yaml"), *loader.get_group_options("", ObjectType.GROUP)]
            close = difflib.get_close_matches(unknown[1], map(str, known), 1) if "." not in unknown[1] else []
            text = f"unknown option {unknown[1]}; " + (f"did you mean {close[0]}?" if close else "see --help")
        raise MorphError(text) from None
