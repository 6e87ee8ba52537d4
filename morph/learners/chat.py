"""Requests to an OpenAI-compatible address, with every reply kept on disk."""

import json
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from morph.common import storage
from morph.common.errors import MorphError, describe
from morph.data.examples import digest
from morph.data.settings import Section

Request = dict[str, Any]  # The body that is sent.
REPLIES = ".replies"  # In the study's folder, so that its runs share them.
_THINKING = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)


class Server(Section):
    """Where requests go, and how. None of it decides a reply."""

    address: str
    key_variable: str | None
    concurrency: PositiveInt
    retries: NonNegativeInt
    timeout: PositiveFloat

    @field_validator("address", mode="before")
    @classmethod
    def _is_plain_address(cls, address: object) -> object:
        parts = urlsplit(str(address))
        if parts.scheme not in {"http", "https"} or not parts.hostname:
            raise ValueError("name the server that your words are sent to, as in http://127.0.0.1:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("it is stored with each run, so it may hold no password or query; use model.key_variable")
        return address

    def key(self) -> str:
        """No key is sent unless the user names one: OPENAI_API_KEY is not for every address."""
        if self.key_variable is None:
            return ""
        if not (key := os.environ.get(self.key_variable, "").strip()):
            # The name is not repeated, in case it is the key itself.
            raise MorphError("model.key_variable must be the name of an environment variable that is set to the key")
        return key


def reply_file(folder: Path, request: Request) -> Path:
    return folder / f"{digest(json.dumps(request, sort_keys=True))}.txt"


def replies(requests: Sequence[Request], server: Server, folder: Path) -> list[str]:
    """The text of each reply. If a request fails this raises, and the replies so far stay in `folder`."""
    import openai

    folder.mkdir(exist_ok=True)
    key, has_failed = server.key(), Event()
    # The client would add the user's OpenAI account from the environment, whoever's address this is.
    unsent = ["OpenAI-Organization", "OpenAI-Project", *([] if key else ["Authorization"])]
    client = openai.OpenAI(
        base_url=server.address, api_key=key or "none", max_retries=server.retries, timeout=server.timeout
    )

    def send(request: Request) -> str:
        try:
            completion = client.chat.completions.create(
                model=request["model"],
                messages=request["messages"],
                extra_body=request,
                extra_headers=dict.fromkeys(unsent, openai.omit),
            )
        except (openai.OpenAIError, ValueError) as error:
            status = getattr(error, "status_code", None)
            # A server that refuses a key may quote a part of it.
            detail = "check model.key_variable" if status in {401, 403} else describe(error)
            detail = detail.replace(key, "KEY") if key else detail
            cause = f"status {status}" if status else type(error).__name__
            raise MorphError(f"a request failed ({cause}); the same command goes on from here\n{detail:.500}") from None
        return _text(completion)

    def reply(request: Request) -> str:
        file = reply_file(folder, request)
        if has_failed.is_set():
            return ""  # Never used: the failure is raised below.
        try:
            if not file.exists():
                with FileLock(lock := file.with_suffix(".lock")):  # Another run may be asking the same.
                    if not file.exists():
                        storage.write(file, send(request))
                lock.unlink(missing_ok=True)
        except Exception:
            has_failed.set()
            raise
        return file.read_text(encoding="utf-8")

    with client, ThreadPoolExecutor(server.concurrency) as pool:
        return list(pool.map(reply, requests))


def _text(completion: Any) -> str:
    """What the model said, less its thinking. A reply that the server withheld or cut to nothing is a failure."""
    choices = getattr(completion, "choices", None)
    if not choices or choices[0].message is None:
        raise MorphError("the server's reply is no chat completion; check model.address, which usually ends in /v1")
    text, reason = _THINKING.sub("", choices[0].message.content or "").strip(), choices[0].finish_reason
    if reason in {"content_filter", "error"}:
        raise MorphError(f"the server withheld a reply ({reason})")
    if reason == "length" and not text:
        raise MorphError("the model ran out of tokens before it answered; raise model.request.max_tokens")
    return text
