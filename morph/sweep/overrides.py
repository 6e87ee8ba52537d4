"""Hydra's part: from a command line to one configuration for each job, and a launcher for them."""

import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.object_type import ObjectType
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, RunMode
from hydra.version import setbase
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from morph.common.errors import MorphError

_PACKAGE = Path(__file__).parent.parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
_MOST_JOBS = 10_000


def _key(argument: str) -> str:
    return argument.partition("=")[0]


def _has(settings: Any, key: str) -> bool:
    first, _, rest = key.partition(".")
    return isinstance(settings, dict) and first in settings and (not rest or _has(settings[first], rest))


def _check_own_files(folder: Path) -> None:
    if not folder.is_dir():
        raise MorphError(f"--config-dir {folder}: there is no such folder")
    for path in sorted(path for group in CONF.iterdir() for path in folder.glob(f"{group.name}/*.yaml")):
        if (CONF / path.relative_to(folder)).exists() and not folder.samefile(CONF):
            raise MorphError(f"{path}: morph's own {path.parent.name}={path.stem} would be used instead; rename it")
        try:
            OmegaConf.load(path)
        except (YAMLError, UnicodeDecodeError, OSError) as error:
            raise MorphError(f"{path} is not YAML in UTF-8: {' '.join(str(error).split())}") from None


class Composer:
    def __init__(self, arguments: Sequence[str], multirun: bool, config_dir: Path | None = None) -> None:
        setbase("1.3")
        setup_globals()
        JobRuntime().set("name", "morph")
        search_path = create_config_search_path(str(CONF))
        if config_dir:
            _check_own_files(config_dir)
            search_path.prepend("command-line", f"file://{config_dir.resolve()}", SearchPathQuery(provider="schema"))
        self._loader = ConfigLoaderImpl(search_path)
        self._parser = OverridesParser.create(self._loader)
        self._composed: dict[tuple[str, ...], dict[str, Any]] = {}
        self._given = [self._parse(argument) for argument in arguments]
        self._check(multirun)
        # A choice's own options wait for the jobs: until then, a swept group stands at its default.
        self._sweep_wide = [
            argument
            for argument, override in zip(arguments, self._given, strict=True)
            if override.is_hydra_override() or "." not in override.key_or_group
        ]
        self.master = self._compose(self._sweep_wide, RunMode.MULTIRUN)
        if not multirun and self.master.hydra.sweeper.params:
            raise MorphError("this experiment is a sweep: add -m")

    def jobs(self) -> Iterator[tuple[list[str], dict[str, Any]]]:
        """Each job's overrides and resolved settings. The command line narrows an experiment's grid."""
        grid = [self._parse(f"{key}={value}") for key, value in (self.master.hydra.sweeper.params or {}).items()]
        given = [override for override in self._given if not override.is_hydra_override()]
        overrides = list({override.key_or_group: override for override in grid + given}.values())
        count = 1
        for override in filter(Override.is_sweep_override, overrides):
            count *= len(list(zip(override.sweep_string_iterator(), range(_MOST_JOBS + 1), strict=False)))
        if not 0 < count <= _MOST_JOBS:
            raise MorphError(f"a sweep must have between 1 and {_MOST_JOBS:,} runs")
        swept = tuple(f"{override.key_or_group}." for override in overrides if override.is_sweep_override())
        jobs = BasicSweeper.split_arguments(overrides, None)[0]
        for key in (key for key in map(_key, jobs[0]) if key.startswith(swept)):
            group = key.partition(".")[0]
            one_per_choice = {tuple(argument for argument in job if _key(argument) == group): job for job in jobs}
            if not any(key in map(_key, self._job(job, swept)[0]) for job in one_per_choice.values()):
                raise MorphError(f"unknown option {key}; see --help")
        # One at a time, so that a mistake in the first is answered before the rest are composed.
        return (self._job(job, swept) for job in jobs)

    def launcher(self, task: Callable[[DictConfig], Any], overrides: Sequence[str]) -> Launcher:
        """`overrides` are defaults: the command line's own come later and win."""
        config = self._compose([*overrides, *self._sweep_wide], RunMode.MULTIRUN)
        context = HydraContext(config_loader=self._loader, callbacks=Callbacks(config))
        with self._explained():
            return Plugins.instance().instantiate_launcher(hydra_context=context, task_function=task, config=config)

    def _check(self, multirun: bool) -> None:
        keys = [override.key_or_group for override in self._given]
        for override, key in zip(self._given, keys, strict=True):
            if keys.count(key) > 1:
                raise MorphError(f"{key} is given twice; to sweep, write {key}=a,b")
            if override.is_sweep_override() and key in {"experiment", "study", "output", "device", "runs_per_gpu"}:
                raise MorphError(f"{key} cannot be swept: give one value")
            if override.is_sweep_override() and not multirun:
                raise MorphError(f"{override.input_line} is a sweep: add -m, or quote the value")
            if override.is_sweep_override() and not override.is_discrete_sweep():
                raise MorphError(f"{override.input_line}: a sweep needs a list or a range")

    def _job(self, arguments: Sequence[str], swept: tuple[str, ...]) -> tuple[list[str], dict[str, Any]]:
        # Composing is slow, and a plain seed changes nothing but itself.
        seeds = [argument for argument in arguments if re.fullmatch(r"seed=\d+", argument)]
        rest = [argument for argument in arguments if argument not in seeds]
        # In `ablation=full,slice ablation.ending=ku`, the option goes to the choices that have it.
        plain = tuple(argument for argument in rest if not argument.startswith(swept))
        kept = tuple(argument for argument in rest if argument in plain or _has(self._settings(plain), _key(argument)))
        seed = {"seed": int(seeds[0].partition("=")[2])} if seeds else {}
        with self._explained():
            config: Any = OmegaConf.to_container(OmegaConf.create(self._settings(kept) | seed), resolve=True)
        return [*kept, *seeds], config

    def _settings(self, overrides: tuple[str, ...]) -> dict[str, Any]:
        if overrides not in self._composed:
            config: Any = OmegaConf.to_container(self._compose(overrides, RunMode.RUN))
            self._composed[overrides] = {key: value for key, value in config.items() if key != "hydra"}
        return self._composed[overrides]

    def _compose(self, overrides: Sequence[str], mode: RunMode) -> DictConfig:
        with self._explained():
            return self._loader.load_configuration("config", list(overrides), mode)

    def _parse(self, argument: str) -> Override:
        try:
            return self._parser.parse_overrides([argument])[0]
        except HydraException:
            key, _, value = argument.partition("=")
            advice = f"quote the value, as in \"{key}='{value}'\"" if value else "write options as key=value"
            raise MorphError(f"cannot read {argument}: {advice}") from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Hydra's messages run to a page."""
        try:
            yield
        except (HydraException, OmegaConfBaseException) as error:
            text = str(error).strip().splitlines()[0] if str(error).strip() else str(error.__cause__).splitlines()[0]
            if isinstance(error, MissingConfigException) and error.missing_cfg_file:
                group, _, choice = error.missing_cfg_file.rpartition("/")
                text = (
                    f"{group}={choice} does not exist; choose from {', '.join(self._loader.get_group_options(group))}"
                )
            elif unknown := re.match(r"Could not override '([^']+)'", text):
                known = [*OmegaConf.load(CONF / "config.yaml"), *self._loader.get_group_options("", ObjectType.GROUP)]
                close = difflib.get_close_matches(unknown[1], map(str, known), 1) if "." not in unknown[1] else []
                text = f"unknown option {unknown[1]}; " + (f"did you mean {close[0]}?" if close else "see --help")
            raise MorphError(text) from None
