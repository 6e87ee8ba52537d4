"""Train one run, or with -m a sweep."""

import os
import sys
from collections.abc import Sequence

import hydra
from hydra.errors import HydraException
from omegaconf import DictConfig

from morph.common.errors import MorphError, run_command
from morph.sweep.overrides import CONF

_HYDRA_QUESTIONS = {"-h", "--help", "--hydra-help", "-i", "--info", "--version", "-sc", "--shell-completion"}


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def train(config: DictConfig) -> float:
    """Train and test one run. It returns dev accuracy, so that a sweeper can tune without seeing test."""
    from morph.sweep.worker import work  # Here and below, so that --help waits for none of it.

    return work(config)


def main() -> int:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises an error, where it would print a traceback and exit.
    words = sys.argv[1:]
    if _HYDRA_QUESTIONS & {word.partition("=")[0] for word in words}:
        try:
            _call_hydra([word for word in words if word not in {"-m", "--multirun"}])  # Hydra takes one mode.
        except HydraException as error:
            raise MorphError(str(error).partition("\n")[0]) from None
        return 0
    from morph.sweep.session import carry_out

    return carry_out(words, _call_hydra)


def _call_hydra(arguments: Sequence[str]) -> None:
    sys.argv[1:] = arguments
    train()


if __name__ == "__main__":
    run_command(main)
