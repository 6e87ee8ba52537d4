"""The command line of morph.train: what is checked and settled before Hydra takes over."""

import argparse
import re
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import OmegaConf
from yaml import YAMLError

from morph.common.errors import MorphError
from morph.common.quoting import for_shell, override
from morph.sweep.overrides import CONF, Composer, explained, key_of, parse
from morph.sweep.plan import study_folder
from morph.sweep.settings import Settings, Tracking

_NOT_SWEPT = {"experiment", "study", "output", "device", "runs_per_gpu", "wandb", "logger"}


class _OwnFolder(SearchPathPlugin):
    """Hydra's compose API has no --config-dir."""

    folder: Path | None = None

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.folder:
            search_path.append("command-line", f"file://{self.folder}")


class Command:
    """`words` are the arguments of morph.train, and `for_jobs` the overrides among them that are not Hydra's own."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.flags = _parser().parse_intermixed_args(words)
        loader = _loader(self.flags.config_dir)
        given = [parse(argument, loader) for argument in self.flags.overrides]
        self.for_hydra = [str(each.input_line) for each in given if each.is_hydra_override()]
        self.for_jobs = [str(each.input_line) for each in given if not each.is_hydra_override()]
        # A choice's own options wait for the jobs: until then, a swept group stands at its default.
        sweep_wide = [argument for argument in self.for_jobs if "." not in key_of(argument)]
        with explained(loader):
            master = loader.load_configuration(self.flags.config_name, self.for_hydra + sweep_wide, RunMode.MULTIRUN)
            self.composer = Composer(loader, master)
            self._check()
            stamp = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
            self.study = study_folder(master.output, stamp if master.study is None else master.study)
        # They may hold the time, and every job must agree on them.
        self.for_jobs = [argument for argument in self.for_jobs if key_of(argument) not in {"output", "study"}]
        self.for_jobs += [override("output", str(self.study.parent)), override("study", self.study.name)]

    @property
    def is_sweep(self) -> bool:
        """Whether a launcher runs the jobs. Without one, Hydra calls the task in this process."""
        settings = self.composer.master.hydra
        names_launcher = any(re.match(r"hydra[./](launcher|sweeper)", key_of(argument)) for argument in self.for_hydra)
        is_local = settings.runtime.choices["hydra/launcher"] == "local"
        return self.flags.multirun or settings.mode == RunMode.MULTIRUN or names_launcher or not is_local

    def hydra_arguments(self, overrides: Sequence[str]) -> list[str]:
        """The arguments with which Hydra composes these overrides as the user's command asks."""
        folder = ["--config-dir", str(self.flags.config_dir)] if self.flags.config_dir else []
        return [*folder, "--config-name", self.flags.config_name, *self.for_hydra, *overrides]

    def sweep_arguments(self) -> list[str]:
        sweeper = self.composer.master.hydra.sweeper
        per_job = {each.key_or_group for each in self.composer.overrides(self.for_jobs) if each.is_sweep_override()}
        per_job |= set(sweeper.get("params") or {})
        overrides = [_deferred(parse(argument, self.composer.loader), per_job) for argument in self.for_jobs]
        overrides.append(override("hydra.sweep.dir", str(self.study.absolute())))
        if "direction" in sweeper and "hydra.sweeper.direction" not in map(key_of, self.for_hydra):
            overrides.append("hydra.sweeper.direction=maximize")  # Optuna would look for the worst dev accuracy.
        return ["--multirun", *self.hydra_arguments(overrides)]

    def tracking(self) -> Settings:
        """Only the settings that say whether and where to log, which all the jobs share."""
        shared = [
            str(each.input_line)
            for each in self.composer.overrides(self.for_jobs)
            if not each.is_sweep_override() and ("." not in each.key_or_group or each.key_or_group.startswith("wandb."))
        ]
        config = self.composer.compose(shared)
        return Settings.model_construct(study=self.study.name, wandb=Tracking(**config.wandb), logger=config.logger)

    def resumption(self) -> str:
        """The command that continues this one."""
        words = [word for word in self.words if key_of(word) != "study"] + [override("study", self.study.name)]
        return "To continue: python -m morph.train " + " ".join(map(for_shell, words))

    def _check(self) -> None:
        keys = [key_of(argument) for argument in self.flags.overrides]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise MorphError(f"{repeated[0]} is given twice; to sweep, write {repeated[0]}=a,b")
        settings = self.composer.master.hydra
        if settings.sweeper.get("params") and not self.flags.multirun:
            raise MorphError("this experiment is a sweep: add -m")
        for each in filter(Override.is_sweep_override, self.composer.overrides(self.for_jobs)):
            if each.key_or_group.partition(".")[0] in _NOT_SWEPT:
                raise MorphError(f"{each.key_or_group} cannot be swept: give one value")
            if not self.flags.multirun and settings.mode != RunMode.MULTIRUN:
                raise MorphError(f"{each.input_line} is a sweep: add -m, or quote the value")
        ours = OmegaConf.load(CONF / "config.yaml").hydra
        theirs: Any = OmegaConf.to_container(settings)
        for node, key in (("run", "dir"), ("sweep", "dir"), ("sweep", "subdir"), ("job", "chdir")):
            if theirs[node][key] != ours[node][key]:
                raise MorphError(
                    f"hydra.{node}.{key} cannot be set, since morph names a run's folder after its settings; "
                    "choose its place with output=DIR study=NAME"
                )


def _deferred(given: Override, per_job: set[str]) -> str:
    """Hydra would try an option of a swept group on the group's default choice, unless that option is swept too."""
    group, dot, _ = given.key_or_group.partition(".")
    if dot and group in per_job and not given.is_sweep_override() and not given.is_delete():
        return f"{given.get_key_element()}=choice({given.get_value_element_as_str()})"
    return str(given.input_line)


def _parser() -> argparse.ArgumentParser:
    """Hydra's flags, but for those that replace morph's configuration or replay a pickle."""
    parser = argparse.ArgumentParser(prog="python -m morph.train", add_help=False)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("-m", "--multirun", action="store_true")
    mode.add_argument("-r", "--run", action="store_true")
    parser.add_argument("-cd", "--config-dir", type=lambda text: Path(text).expanduser().absolute())
    parser.add_argument("-cn", "--config-name", default="config")
    parser.add_argument("-c", "--cfg", choices=["job", "hydra", "all"])
    parser.add_argument("-p", "--package")
    parser.add_argument("--resolve", action="store_true")
    parser.add_argument("overrides", nargs="*")
    return parser


def _loader(own_folder: Path | None) -> ConfigLoader:
    if own_folder:
        _check_own_files(own_folder)
        sys.path.append(str(own_folder))  # For the modules that its files name.
    Plugins.instance().register(_OwnFolder)
    _OwnFolder.folder = own_folder
    try:
        with hydra.initialize_config_dir(str(CONF), job_name="train", version_base="1.3"):
            return GlobalHydra.instance().config_loader()
    finally:
        _OwnFolder.folder = None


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
