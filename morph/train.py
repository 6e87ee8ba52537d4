"""Train one run, or with -m a sweep."""

import argparse
import sys
from pathlib import Path

import hydra
from omegaconf import OmegaConf

from morph.common.errors import run_command
from morph.sweep.overrides import CONF, Composer

_HYDRA_QUESTIONS = {"-h", "--help", "--hydra-help", "-i", "--info"}


def main() -> int | None:
    if _HYDRA_QUESTIONS & {argument.partition("=")[0] for argument in sys.argv[1:]}:
        sys.argv = [argument for argument in sys.argv if argument not in {"-m", "--multirun"}]  # Hydra takes one mode.
        return hydra.main(str(CONF), "config", version_base="1.3")(lambda config: None)()
    parser = argparse.ArgumentParser(prog="python -m morph.train", add_help=False)
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-cd", "--config-dir", type=Path)
    parser.add_argument("-c", "--cfg", choices=["job", "hydra"])
    parser.add_argument("overrides", nargs="*")
    arguments = parser.parse_intermixed_args()
    composer = Composer(arguments.overrides, arguments.multirun, arguments.config_dir)
    if arguments.cfg:
        configs = [config for _, config in composer.jobs()] if arguments.cfg == "job" else [composer.master.hydra]
        print(*map(OmegaConf.to_yaml, configs), sep="---\n", end="")
        return 0

    from morph.sweep.sweep import sweep

    return sweep(composer, sys.argv[1:])


if __name__ == "__main__":
    run_command(main)
