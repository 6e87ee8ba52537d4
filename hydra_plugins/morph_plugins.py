"""morph's sweeper and launchers. Every Hydra application imports this file, so they load morph only when used."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn
from hydra.plugins.launcher import Launcher
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

if TYPE_CHECKING:
    from morph.sweep.sweep import Backend


class GridSweeper(Sweeper):
    """Checks every job of a grid, then launches those that are unfinished."""

    def __init__(self, params: DictConfig | None) -> None:
        """The composer reads `params`, an experiment's grid, from the configuration."""

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        from morph.sweep.sweep import Sweep

        self._sweep = Sweep(hydra_context, task_function, config)
        self._launcher = Plugins.instance().instantiate_launcher(
            hydra_context=hydra_context, task_function=task_function, config=config
        )

    def sweep(self, arguments: list[str]) -> None:
        self._sweep.run_grid(arguments, self._launcher)


class _Launcher(Launcher):
    """Under another sweeper, such as Optuna's, it checks each batch and skips what is finished."""

    def __init__(self, **options: Any) -> None:
        """The backend reads its options from the configuration."""

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        from morph.sweep.sweep import Sweep

        self._sweep = Sweep(hydra_context, task_function, config)
        self._options = config.hydra.launcher

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> Sequence[JobReturn]:
        return self._sweep.run_batch(job_overrides, initial_job_idx, self.backend())

    @abstractmethod
    def backend(self) -> "Backend": ...


class LocalLauncher(_Launcher):
    def backend(self) -> "Backend":
        from morph.sweep.local import LocalWorkers

        return LocalWorkers(self._options.n_jobs)


class SlurmLauncher(_Launcher):
    def backend(self) -> "Backend":
        from morph.sweep.slurm import Slurm

        return Slurm(self._options)
