"""As much of the W&B service as its client needs, on loopback."""

import gzip
import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Run:
    project: str
    name: str = ""
    config: dict = field(default_factory=dict)
    lines: dict = field(default_factory=dict)  # Of its history, by their offset.
    summary: dict = field(default_factory=dict)
    exit_code: int | None = None

    @property
    def history(self):
        return [json.loads(self.lines[offset]) for offset in sorted(self.lines)]


class Service(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.runs, self.uploads, self.heard = {}, {}, []
        self.answering = threading.Event()
        self.answering.set()

    def tables(self):
        """Those that came as artifacts, which is where the dashboard reads them."""
        return {
            path: json.loads(body) for path, body in self.uploads.items() if re.match(r"artifact/.*table.json", path)
        }

    def graphql(self, query, given):
        if "upsertBucket" in query:
            run = self.runs.setdefault(given.get("name") or given["id"], Run(given.get("project")))
            run.name = given.get("displayName") or run.name
            run.config |= {key: entry["value"] for key, entry in json.loads(given.get("config") or "{}").items()}
            key, project = given.get("name") or given["id"], {"name": run.project, "entity": {"name": "someone"}}
            return {"upsertBucket": {"bucket": {"id": key, "name": key, "displayName": run.name, "project": project}}}
        if "RunResumeStatus" in query:
            return {"model": {"bucket": self._resumed(given["name"])}}
        if "createRunFiles" in query:
            files = [{"name": name, "uploadUrl": f"{self.url}/run/{given['run']}/{name}"} for name in given["files"]]
            return {"createRunFiles": {"runID": given["run"], "uploadHeaders": [], "files": files}}
        if "createArtifactFiles" in query:
            nodes = [
                {
                    "name": file["name"],
                    "artifact": {"id": file["artifactID"]},
                    "uploadUrl": f"{self.url}/artifact/{file['artifactID']}/{file['name']}",
                }
                for file in given["input"]["artifactFiles"]
            ]
            return {"createArtifactFiles": {"files": {"edges": [{"node": node} for node in nodes]}}}
        if "createArtifactManifest" in query:
            manifest = {"id": "manifest", "file": {"uploadUrl": f"{self.url}/manifest"}}
            return {"createArtifactManifest": {"artifactManifest": manifest}}
        if "createArtifact" in query:
            name = given["input"]["artifactCollectionName"]
            return {"createArtifact": {"artifact": {"id": name, "state": "PENDING", "artifactSequence": {}}}}
        if "ArtifactType" in query:
            return {"project": None}
        return {"viewer": {"id": "someone", "entity": "someone", "username": "someone", "flags": "{}"}}

    def _resumed(self, key):
        if not (run := self.runs.get(key)):
            return None
        return {
            "id": key,
            "name": key,
            "summaryMetrics": json.dumps(run.summary),
            "historyLineCount": len(run.lines),
            "historyTail": json.dumps([json.dumps(row) for row in run.history[-1:]]),
            "eventsLineCount": 0,
            "logLineCount": 0,
            "eventsTail": "[]",
            "config": "{}",
            "wandbConfig": '{"t": 1}',
        }

    def stream(self, key, sent):
        run, files = self.runs[key], sent.get("files", {})
        if history := files.get("wandb-history.jsonl"):
            run.lines |= dict(enumerate(history["content"], history["offset"]))
        if summary := files.get("wandb-summary.json"):
            run.summary = json.loads(summary["content"][-1])
        run.exit_code = sent.get("exitcode", run.exit_code)
        return {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        if (body := self._body()) is not None:
            sent = json.loads(body)
            if self.path.endswith("file_stream"):
                self._answer(self.server.stream(self.path.split("/")[-2], sent))
            else:
                self._answer({"data": self.server.graphql(sent["query"], sent.get("variables") or {})})

    def do_PUT(self):
        if (body := self._body()) is not None:
            self.server.uploads[unquote(self.path[1:])] = body
            self._answer({})

    def _body(self):
        """None for a request that came while the service was silent, which is held and then dropped."""
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.server.answering.is_set():
            self.server.answering.wait()
            return None
        body = gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
        self.server.heard.append(body.decode(errors="replace"))
        return body

    def _answer(self, content):
        body = json.dumps(content).encode()
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with Service() as service:
        threading.Thread(target=service.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield service
        finally:
            service.answering.set()
            service.shutdown()
