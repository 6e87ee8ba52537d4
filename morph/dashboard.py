"""Save a W&B workspace for a project's runs: python -m morph.dashboard ENTITY."""

import argparse
import os
from collections.abc import Sequence
from typing import Any

from morph.common.errors import MorphError, describe, run_command
from morph.sweep.disclosure import key_part
from morph.sweep.tracking import ERROR_TABLE, GROUP_TABLE, is_logged_in

VERB_TYPES = ("1", "2", "4-1", "4-2", "4-3")


def workspace(entity: str, project: str, groups: Sequence[str]) -> Any:
    try:
        import wandb_workspaces.reports.v2 as panels
        import wandb_workspaces.workspaces as workspaces
    except ImportError:
        raise MorphError("the dashboard needs wandb-workspaces: pip install wandb-workspaces") from None

    def bars(metric: str) -> list[Any]:
        keys = {group: f"test/{metric}/{key_part(group)}" for group in groups}
        return [panels.BarPlot(title=f"{metric}: {group}", metrics=[key]) for group, key in keys.items()]

    curves = [panels.LinePlot(x="step", y=[key]) for key in ("train/loss", "dev/accuracy")]
    sections = {
        "Accuracy by subtype": [panels.BarPlot(title="accuracy", metrics=["test/accuracy"]), *bars("accuracy")],
        "Disparity by condition": bars("disparity_ratio"),
        "Every group": [panels.WeavePanelSummaryTable(table_name=GROUP_TABLE)],
        "Errors": [panels.WeavePanelSummaryTable(table_name=ERROR_TABLE)],
        "Training": curves,
    }
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name="morph",
        sections=[workspaces.Section(name=name, panels=own, is_open=True) for name, own in sections.items()],
        # Grouping on every setting but the seed keeps unlike runs from being averaged together.
        runset_settings=workspaces.RunsetSettings(groupby=[workspaces.Config("condition")]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m morph.dashboard", description=__doc__)
    parser.add_argument("entity", help="your W&B user or team")
    parser.add_argument("--project", default=os.environ.get("WANDB_PROJECT", "morph"))
    parser.add_argument("--groups", nargs="+", default=VERB_TYPES, help="default: the Japanese verb types")
    arguments = parser.parse_args()
    view = workspace(arguments.entity, arguments.project, arguments.groups)
    if not is_logged_in():
        raise MorphError("log in to W&B first: wandb login")
    try:
        print(view.save().url)
    except Exception as error:
        raise MorphError(f"W&B did not save the workspace: {describe(error)}") from None


if __name__ == "__main__":
    run_command(main)
