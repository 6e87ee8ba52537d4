"""A training step as one CUDA graph. Launching a small network's kernels one by one takes far longer than they run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.optim import Optimizer

Step = Callable[[], Tensor]
_WARM_UP_STEPS = 3
_TOLERANCE = 0.01


def as_cuda_graph(step: Step, optimizers: Sequence[Optimizer]) -> Step:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(_WARM_UP_STEPS):  # These make the optimisers' state and the libraries' workspaces.
            step()
    torch.cuda.current_stream().wait_stream(stream)
    for optimizer in optimizers:
        optimizer.zero_grad(set_to_none=True)
    with torch.cuda.graph(graph, stream=stream):
        loss = step()

    def replay() -> Tensor:
        graph.replay()
        return loss.clone()

    return replay


def make_capturable(optimizers: Sequence[Optimizer], device: torch.device) -> None:
    """A graph reads its learning rate from a tensor, which schedulers then fill in place.

    Loading a checkpoint replaces these settings, with those of whatever device wrote it.
    """
    on_gpu = device.type == "cuda"
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = torch.tensor(float(group["lr"]), device=device)
            if "capturable" in group:
                group["capturable"] = on_gpu


def captured(step: Step, optimizers: Sequence[Optimizer]) -> Step:
    """`step` as a replay, which is checked against it. The weights and the optimisers are left as they were.

    `step` has fixed shapes, never reads a tensor on the host, and takes its input from a tensor that stays in place.
    """
    with _undone(optimizers):
        replay = as_cuda_graph(step, optimizers)
    (loss, change), (replayed_loss, replayed_change) = (_trial(each, optimizers) for each in (step, replay))
    is_alike = (replayed_change - change).norm() <= _TOLERANCE * change.norm()
    if not (is_alike and torch.isclose(replayed_loss, loss, rtol=_TOLERANCE)):
        raise RuntimeError("a replayed step differs from an eager one")
    return replay


def _weights(optimizers: Sequence[Optimizer]) -> list[Tensor]:
    return [weight for optimizer in optimizers for group in optimizer.param_groups for weight in group["params"]]


def _trial(step: Step, optimizers: Sequence[Optimizer]) -> tuple[Tensor, Tensor]:
    """The loss of one step, and what it would do to the weights."""

    def flat() -> Tensor:
        return torch.cat([weight.detach().flatten() for weight in _weights(optimizers)])

    with _undone(optimizers):
        before = flat()
        torch.manual_seed(0)
        return step(), flat() - before


@contextmanager
def _undone(optimizers: Sequence[Optimizer]) -> Iterator[None]:
    """Undo all steps inside, in place: a graph holds these addresses. State that is new goes back to zero."""

    def tensors() -> list[Tensor]:
        states = [state for optimizer in optimizers for state in optimizer.state.values()]
        return _weights(optimizers) + [tensor for state in states for tensor in state.values()]

    saved = {tensor: tensor.detach().clone() for tensor in tensors()}
    try:
        yield
    finally:
        with torch.no_grad():
            for tensor in tensors():
                tensor.copy_(saved[tensor] if tensor in saved else torch.zeros_like(tensor))
