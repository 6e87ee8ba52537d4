"""Files of tensors and plain values. Reading one runs no code from it."""

import io
import zipfile
from pathlib import Path
from typing import Any

import torch

from morph.common import storage
from morph.common.errors import MorphError


def write(path: Path, content: dict[str, Any]) -> None:
    buffer = io.BytesIO()  # Saving straight to a full disk gives an obscure error.
    torch.save({"format": storage.FORMAT, **content}, buffer)
    storage.write(path, buffer.getvalue())


def read(path: Path) -> dict[str, Any]:
    with path.open("rb") as stream:
        try:
            if zipfile.ZipFile(stream).testzip():  # torch writes checksums, but does not check them.
                raise zipfile.BadZipFile
            stream.seek(0)
            content = torch.load(stream, map_location="cpu", weights_only=True)
        except Exception:
            raise MorphError(f"{path}: damaged, or holds more than weights") from None
    storage.check_format(content, path)
    return content
