"""The calls."""

import json
import math
import os
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, Literal
from urllib.parse import quote

import httpx
from httpx_sse import EventSource

from conclave.errors import ConclaveError, RefusedError
from conclave.records import Batch, Event, Json, Run

_LONG_POLL_SECONDS = 30
_READ_SECONDS = 60
_PAUSE_SECONDS = 1
_UNAVAILABLE = {502, 503, 504}


class Client:
    """Talks to one server. The defaults are $CONCLAVE_URL and $CONCLAVE_TOKEN.

    A call that is safe to repeat outlasts a server that is away for up to `patience` seconds.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, patience: float = 60) -> None:
        url = url or os.environ.get("CONCLAVE_URL")
        token = token or os.environ.get("CONCLAVE_TOKEN")
        if not url or not token:
            raise ConclaveError("Give the server's address and a token, or set CONCLAVE_URL and CONCLAVE_TOKEN.")
        self._patience = patience
        self._http = httpx.Client(
            base_url=url.strip().rstrip("/") + "/api/v1",
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=httpx.Timeout(_READ_SECONDS, connect=10),
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def submit(self, run_file: Mapping[str, Any] | str) -> Run:
        """Starts a run, from its keys or from YAML. Keys get an id, so that sending them again starts no second run."""
        if isinstance(run_file, str):
            return Run.of(_json_of(self._send("POST", "/runs", run_file.encode(), repeatable=False)))
        return Run.of(_json_of(self._send("POST", "/runs", _body_of({"id": secrets.token_hex(6), **run_file}))))

    def run(self, run_id: str) -> Run:
        return Run.of(_json_of(self._send("GET", _path("runs", run_id))))

    def wait(self, run_id: str, timeout: float = math.inf) -> Run:
        """Returns the run once it has ended. After `timeout` seconds it raises TimeoutError, and the run goes on."""
        return Run.of(self._await_end(_path("runs", run_id), timeout))

    def cancel(self, run_id: str) -> Run:
        return Run.of(_json_of(self._send("POST", _path("runs", run_id) + "/cancel")))

    def events(self, run_id: str, after: int = 0) -> Iterator[Event]:
        """Yields each event once and in order, up to run.finished. A stream that breaks is resumed."""
        deadline = time.monotonic() + self._patience
        while True:
            start = after
            try:
                path = _path("runs", run_id) + "/events"
                with self._http.stream("GET", path, headers={"Last-Event-ID": str(after)}) as response:
                    _require_success(response)
                    try:
                        for sent in EventSource(response).iter_sse():
                            if sent.data:
                                event = Event.of(json.loads(sent.data, parse_float=Decimal))
                                after = event.seq
                                yield event
                                if event.type == "run.finished":
                                    return
                    finally:
                        deadline = time.monotonic() + self._patience
                if after == start and self._has_finished_by(run_id, after):
                    return
                time.sleep(_PAUSE_SECONDS)
            except (httpx.TransportError, RefusedError) as error:
                self._pause_or_raise(error, deadline)

    def diff(self, run_id: str, agent: str | None = None) -> bytes:
        """The patch of that agent, or of the winner, as `git apply` takes it."""
        run = self.run(run_id)
        name = agent or (run.result.winner if run.result else None)
        if name is None:
            raise ConclaveError(f"The run {run_id} has no winner. Name an agent.")
        artifacts = [artifact for each in run.agents if each.name == name for artifact in each.json["artifacts"]]
        for artifact in artifacts:
            if artifact["name"] == "changes.patch":
                return self._send("GET", _path("artifacts", artifact["sha256"])).content
        raise ConclaveError(f"The run {run_id} has no changes by {name}.")

    def upload(self, content: bytes, kind: Literal["bundle", "file"]) -> str:
        """Stores a git bundle or an attachment, and returns the SHA-256 by which a run file names it."""
        return str(_json_of(self._send("POST", f"/uploads?kind={kind}", content))["sha256"])

    def submit_batch(
        self,
        template: Mapping[str, Any] | str,
        tasks: Iterable[Mapping[str, Any]] | str,
        *,
        max_cost_usd: Decimal | float | None = None,
        max_concurrent: int | None = None,
    ) -> Batch:
        """Starts one run of the template for each task. As text, the tasks are JSON Lines or CSV."""
        order = {
            "run_file": template if isinstance(template, str) else _body_of(template).decode(),
            "tasks": tasks if isinstance(tasks, str) else [dict(task) for task in tasks],
            "max_cost_usd": max_cost_usd,
            "max_concurrent": max_concurrent,
        }
        return Batch.of(_json_of(self._send("POST", "/batches", _body_of(order), repeatable=False)))

    def batch(self, batch_id: str) -> Batch:
        return Batch.of(_json_of(self._send("GET", _path("batches", batch_id))))

    def wait_for_batch(self, batch_id: str, timeout: float = math.inf) -> Batch:
        return Batch.of(self._await_end(_path("batches", batch_id), timeout))

    def batch_report(self, batch_id: str) -> Json:
        """Each agent's pass rate, cost and time, and the tiers that the server recommends."""
        return _json_of(self._send("GET", _path("batches", batch_id) + "/report"))

    def cancel_batch(self, batch_id: str) -> Batch:
        return Batch.of(_json_of(self._send("POST", _path("batches", batch_id) + "/cancel")))

    def resume_batch(self, batch_id: str, max_cost_usd: Decimal | float | None = None) -> Batch:
        body = _body_of({"max_cost_usd": max_cost_usd})
        return Batch.of(_json_of(self._send("POST", _path("batches", batch_id) + "/resume", body, repeatable=False)))

    def _has_finished_by(self, run_id: str, seq: int) -> bool:
        page = _json_of(self._send("GET", f"/audit/events?type=run.finished&run_id={quote(run_id, safe='')}"))
        return any(event["seq"] <= seq for event in page["events"])

    def _await_end(self, path: str, timeout: float) -> Json:
        deadline = time.monotonic() + timeout
        while True:
            seconds = math.ceil(max(0, min(_LONG_POLL_SECONDS, deadline - time.monotonic())))
            found = _json_of(self._send("GET", f"{path}?wait={seconds}"))
            if "finished_at" in found:
                return found
            if time.monotonic() >= deadline:
                raise TimeoutError(f"{found['id']} is still {found['status']} after {timeout} seconds.")

    def _send(self, method: str, path: str, body: bytes | None = None, *, repeatable: bool = True) -> httpx.Response:
        deadline: float | None = None if repeatable else -math.inf
        while True:
            try:
                return _require_success(self._http.request(method, path, content=body))
            except (httpx.TransportError, RefusedError) as error:
                deadline = deadline or time.monotonic() + self._patience
                self._pause_or_raise(error, deadline)

    def _pause_or_raise(self, error: httpx.TransportError | RefusedError, deadline: float) -> None:
        is_over = time.monotonic() >= deadline
        if isinstance(error, RefusedError):
            if is_over or error.status not in _UNAVAILABLE:
                raise error
        elif is_over or isinstance(error, httpx.UnsupportedProtocol):
            raise ConclaveError(f"{self._http.base_url} cannot be reached: {error}") from error
        time.sleep(_PAUSE_SECONDS)


def _require_success(response: httpx.Response) -> httpx.Response:
    if not response.is_success:
        response.read()
        raise RefusedError(response)
    return response


def _path(kind: str, name: str) -> str:
    return f"/{kind}/{quote(name, safe='')}"


def _body_of(keys: Mapping[str, Any]) -> bytes:
    return json.dumps(dict(keys), default=str).encode()


def _json_of(response: httpx.Response) -> Json:
    found: Json = response.json(parse_float=Decimal)
    return found
