"""One display for a whole sweep. It watches the run folders, so it serves any launcher."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from morph.runs.folder import RunFolder

_POLL_SECONDS = 0.5


@contextmanager
def watch(folders: Sequence[RunFolder]) -> Iterator[None]:
    """A bar on a terminal; in a log, a line for each run that ends."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.percentage:.0f}%"), TimeElapsedColumn()
    progress = Progress(*columns, console=console, transient=True, auto_refresh=False, disable=not console.is_terminal)
    task = progress.add_task("starting", total=len(folders))
    waiting, stop = list(folders), threading.Event()

    def refresh() -> None:
        under_way = 0.0
        for folder in list(waiting):
            status = folder.status()
            if folder.finished or "cause" in status:
                waiting.remove(folder)
                outcome = "done" if folder.finished else "failed"
                if not console.is_terminal or outcome == "failed":
                    console.print(f"[{len(folders) - len(waiting)}/{len(folders)}] {folder.path.name} {outcome}")
            elif status.get("steps"):
                under_way += status["step"] / status["steps"]
        ended = len(folders) - len(waiting)
        progress.update(task, completed=ended + under_way, description=f"{ended}/{len(folders)} runs", refresh=True)

    def poll() -> None:
        while not stop.wait(_POLL_SECONDS):
            refresh()

    thread = threading.Thread(target=poll, daemon=True)
    with progress:
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            refresh()
