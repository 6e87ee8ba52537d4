"""A run's model.pt. Built-in models are tensors and plain values, and any other is a pickle.

A pickle, a command and a prompted model act on what the file names, so they are opened only on trust.
"""

import io
import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from morph.common.errors import MorphError, describe
from morph.learners import command, format1
from morph.learners.cued_rules import CuedRules
from morph.learners.rules import RuleModel
from morph.learners.vote import VotingModel
from morph.networks import checkpoint
from morph.networks.calibration import Calibration
from morph.networks.model import NetworkModel
from morph.networks.vocabulary import Vocabulary


class Unstorable(MorphError):
    """The model holds something that cannot be pickled, such as an open connection."""


def save_model(path: Path, model: Any, bundles: Sequence[str]) -> None:
    """`bundles` are the tag bundles that it was trained on."""
    checkpoint.write(path, {"model": _state(model, path.parent), "bundles": list(bundles)})


def load_model(path: Path, device: torch.device, trust: bool = False) -> tuple[Any, list[str]]:
    content, folder = checkpoint.read(path), path.absolute().parent
    try:
        if content["format"] == 1:
            model = _restore(format1.upgraded(content["model"]), folder, device, trust=False)
            return format1.MergedRepeats(model), content["bundles"]
        return _restore(content["model"], folder, device, trust), content["bundles"]
    except MorphError as error:
        raise MorphError(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise MorphError(f"{path}: not a model that this morph knows") from None


def _state(model: Any, folder: Path) -> dict[str, Any]:
    # Exact types: a user's subclass has code of its own.
    if type(model) is VotingModel:
        return {
            "kind": "vote" if model.only_reranks else "cued vote",
            "model": _state(model.model, folder),
            "rows": model.rules.rows,
            "cues": json.dumps(model.rules.weights, ensure_ascii=False),  # torch loads many small values slowly.
            "weight": model.weight,
        }
    if type(model) is RuleModel:
        return {"kind": "rules", "rows": model.rows, "calibration": list(model.calibration)}
    if type(model) is NetworkModel:
        return {
            "kind": model.architecture,
            "characters": model.vocabulary.characters,
            "features": model.vocabulary.features,
            "shape": model.shape,
            "growth": model.growth,
            "calibration": list(model.calibration),
            "weights": {name: tensor.cpu() for name, tensor in model.network.state_dict().items()},
        }
    if type(model) is command.CommandModel:
        return {
            "kind": "command",
            "arguments": model.arguments,
            "options": [model.columns, model.seed, model.replicate],
            "folder": model.folder.relative_to(folder).as_posix(),
        }
    # By name, since importing these classes is slow or needs an extra.
    if type(model).__module__ == "morph.learners.prompted":
        settings = {"prompt": model.prompt.model_dump(), "server": model.server.model_dump()}
        return {"kind": "prompted", **settings, "rows": model.rows, "seed": model.seed}
    if type(model).__module__ == "morph.networks.pretrained" and (plain := model.plain_state()):
        return {"kind": "t5", **plain}
    return {"kind": "pickle", "pickle": _pickled(model), "class": type(model).__name__, "home": _home(model)}


def _restore(state: dict[str, Any], folder: Path, device: torch.device, trust: bool) -> Any:
    if state["kind"] in ("vote", "cued vote"):  # The first is what commits up to 4fa9e6e stored.
        voter = _restore(state["model"], folder, device, trust)
        rules = CuedRules(state["rows"], json.loads(state.get("cues", "{}")))
        return VotingModel(voter, rules, state["weight"], only_reranks=state["kind"] == "vote")
    if state["kind"] == "rules":
        return RuleModel(state["rows"], Calibration(*state["calibration"]))
    if state["kind"] == "pickle":
        _need(trust, f"the model is a {state['class']}, which is not one of morph's own, and opening it runs its code")
        return _unpickled(state, device)
    if state["kind"] == "command":
        _need(trust, f"the model runs the command {shlex.join(state['arguments'])!r}")
        columns, seed, replicate = state["options"]
        files = folder / state.get("folder", command.FOLDER)
        return command.CommandModel(state["arguments"], columns, seed, replicate, files, str(device))
    if state["kind"] == "prompted":
        return _restore_prompted(state, folder, trust)
    if state["kind"] == "t5":
        return _restore_pretrained(state).to(device)
    vocabulary, calibration = Vocabulary(state["characters"], state["features"]), Calibration(*state["calibration"])
    with torch.random.fork_rng(devices=[]):  # Loading a model must not move the caller's random stream.
        model = NetworkModel(vocabulary, state["shape"], state["growth"], calibration, state["kind"])
    model.network.load_state_dict(state["weights"])
    model.network.to(device)
    return model


def _restore_prompted(state: dict[str, Any], folder: Path, trust: bool) -> Any:
    from morph.learners.chat import Server
    from morph.learners.checks import require
    from morph.learners.prompted import PromptedModel
    from morph.learners.prompts import Prompt

    server = Server(**state["server"])
    key = f" and the key in {server.key_variable!r}" if server.key_variable else ""
    _need(trust, f"the model sends your words{key} to {server.address!r}")
    require("openai", "prompted")
    return PromptedModel(Prompt(**state["prompt"]), server, state["rows"], state["seed"], folder)


def _restore_pretrained(state: dict[str, Any]) -> Any:
    from morph.learners.checks import require

    require("transformers", "pretrained")
    from morph.networks.pretrained import PretrainedModel

    return PretrainedModel.from_plain_state(state)


def _need(trust: bool, reason: str) -> None:
    if not trust:
        raise MorphError(f"{reason}; if you trust this folder, pass --trust (trust=True)")


def _pickled(model: Any) -> torch.Tensor:
    import cloudpickle  # Unlike pickle, it takes lambdas and local classes.

    buffer = io.BytesIO()
    try:
        torch.save(model, buffer, pickle_module=cloudpickle)
    except Exception as error:
        raise Unstorable(f"{type(model).__name__} cannot be pickled ({describe(error)})") from None
    return torch.frombuffer(bytearray(buffer.getvalue()), dtype=torch.uint8)


def _home(model: Any) -> str:
    """The folder from which the model's module can be imported."""
    name = type(model).__module__
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None:
        return ""
    module = Path(file).absolute().with_suffix("")
    return str((module.parent if module.name == "__init__" else module).parents[name.count(".")])


def _unpickled(state: dict[str, Any], device: torch.device) -> Any:
    if state["home"] not in sys.path:
        sys.path.append(state["home"])
    try:
        model = torch.load(io.BytesIO(state["pickle"].numpy()), map_location=device, weights_only=False)
    except (ImportError, AttributeError) as error:
        raise MorphError(f"its class cannot be imported ({error}); put your learner's folder on PYTHONPATH") from None
    return model.to(device) if isinstance(model, torch.nn.Module) else model
