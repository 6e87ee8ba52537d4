"""The checked form of a job's configuration.

A field's default is its neutral value, which enters no run's hash; the values that users get are in conf/.
"""

from typing import Literal

from pydantic import PositiveInt

from morph.data.dataset import DataSettings
from morph.data.settings import Section, Text
from morph.learners.settings import LearnerSettings


class Tracking(Section):
    mode: Literal["auto", "offline", "disabled"]
    project: Text
    entity: Text | None


class Settings(DataSettings, LearnerSettings):
    # These say where a run goes, not what it is.
    study: str | None
    output: str
    device: Literal["auto", "cpu", "gpu"]
    runs_per_gpu: PositiveInt
    wandb: Tracking
