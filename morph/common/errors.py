"""Errors that the user can mend, and how commands show them."""

import gc
import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import NoReturn


class MorphError(Exception):
    """Bad input or settings. The message names the cause and, where there is one, the file and line."""


def some(names: Iterable[object], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more


def describe(error: BaseException) -> str:
    """One line that says what went wrong."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    text = " ".join(str(error).split())
    return text if isinstance(error, MorphError) else f"{type(error).__name__}: {text}"


def without_folders(text: str) -> str:
    """With only the last part of each absolute path, for text that others will read."""
    return re.sub(r"(?<![\w.])~?/(?:[^\s/]+/)+(?=[^\s/])", "", text)


def tell(message: str) -> None:
    """Say something on standard error, which keeps standard output for results."""
    print(message, file=sys.stderr, flush=True)


def run_command(main: Callable[[], int | None]) -> NoReturn:
    """Run an entry point, turning what the user can mend into one line and an exit status."""
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        status = main()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the flush at exit complains again.
        status = 141
    except (MorphError, OSError) as error:
        tell(f"error: {describe(error)}")
        status = 2
    except KeyboardInterrupt:
        status = 130
    hasten_exit()
    sys.exit(status)


def hasten_exit() -> None:
    """Or the interpreter spends half a second on its way out collecting torch's objects."""
    if "triton" not in sys.modules:  # A CUDA build loads it, and it prints every object that was not collected.
        gc.freeze()
