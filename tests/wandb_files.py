"""Read back what the W&B client wrote offline."""

import json
import struct
from typing import NamedTuple

from wandb.proto.wandb_internal_pb2 import Record

FILE_HEADER, BLOCK, CHUNK_HEADER = 7, 32768, 7
LAST_CHUNKS = {1, 4}


class Run(NamedTuple):
    name: str
    group: str
    config: dict
    history: list
    summary: dict
    exit_code: int | None
    records: list
    folder: object

    def table(self, key):
        (path,) = (self.folder / "files" / "media" / "table").glob(f"{key}_*.table.json")
        content = json.loads(path.read_text())
        return [dict(zip(content["columns"], row, strict=True)) for row in content["data"]]


def records(path):
    data, at, pending = path.read_bytes(), FILE_HEADER, b""
    while at + CHUNK_HEADER <= len(data):
        if (left := BLOCK - at % BLOCK) < CHUNK_HEADER:
            at += left
            continue
        size, kind = struct.unpack_from("<HB", data, at + 4)
        pending += data[at + CHUNK_HEADER : at + CHUNK_HEADER + size]
        at += CHUNK_HEADER + size
        if kind in LAST_CHUNKS:
            yield Record.FromString(pending)
            pending = b""


def values(items):
    return {item.key or item.nested_key[0]: json.loads(item.value_json) for item in items}


def read_runs(study):
    found = []
    for path in study.glob("wandb/offline-run-*/run-*.wandb"):
        own = list(records(path))
        run = next(record.run for record in own if record.HasField("run"))
        history = [values(record.history.item) for record in own if record.HasField("history")]
        summary = {key: value for record in own for key, value in values(record.summary.update).items()}
        exit_code = next((record.exit.exit_code for record in own if record.HasField("exit")), None)
        found.append(
            Run(
                run.display_name,
                run.run_group,
                values(run.config.update),
                history,
                summary,
                exit_code,
                own,
                path.parent,
            )
        )
    return found
