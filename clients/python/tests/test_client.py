"""Needs a server, in CONCLAVE_URL and CONCLAVE_TOKEN. PipelineTest starts one and runs these."""

import os
import socket
import threading
from decimal import Decimal
from urllib.parse import urlsplit

import pytest

from conclave import Client, ConclaveError, RefusedError


@pytest.fixture
def client():
    with Client() as client:
        yield client


def script(name, text):
    return {"name": name, "driver": "command", "command": ["sh", "-c", text]}


def test_returns_the_answer_and_every_event_once(client):
    run = client.submit({"task": "naïve \u2028 42", "agents": [script("a", "cat")], "max_cost_usd": Decimal("0.5")})

    events = list(client.events(run.id))
    ended = client.wait(run.id)

    assert ended.result.final_answer == "naïve \u2028 42"
    assert ended.json["max_cost_usd"] == Decimal("0.5")
    assert [event.seq for event in events] == list(range(1, len(events) + 1))
    assert events[-1].type == "run.finished"
    assert list(client.events(run.id, after=events[-1].seq)) == []


def test_resumes_a_stream_that_breaks(client):
    run = client.wait(client.submit({"task": "t", "agents": [script("a", "seq 300")]}).id)
    whole = list(client.events(run.id))
    server = urlsplit(os.environ["CONCLAVE_URL"])

    def relay_once(listener, most):
        with listener.accept()[0] as near, socket.create_connection((server.hostname, server.port)) as far:
            far.sendall(near.recv(65536))
            while most > 0 and (piece := far.recv(min(most, 4096))):
                near.sendall(piece)
                most -= len(piece)

    def relay(listener):
        relay_once(listener, 20_000)
        relay_once(listener, 10**9)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, args=[listener], daemon=True).start()
        with Client(f"http://127.0.0.1:{listener.getsockname()[1]}") as cut_off:
            assert list(cut_off.events(run.id)) == whole


def test_gives_the_winning_diff(client):
    agents = [script("wrong", "echo 5 > sum"), script("right", "echo 3 > sum")]
    run_file = {"task": "t", "files": {"sum": "4\n"}, "agents": agents, "synthesis": {"check": ["grep", "3", "sum"]}}

    run = client.wait(client.submit(run_file).id)

    assert b"\n+3\n" in client.diff(run.id)
    assert b"\n+5\n" in client.diff(run.id, "wrong")


def test_sends_an_attachment(client):
    attachment = {"name": "note.txt", "sha256": client.upload(b"hello", "file")}

    run = client.submit(
        {"task": "t", "attachments": [attachment], "agents": [script("a", 'cat "$CONCLAVE_ATTACHMENTS"/*')]}
    )

    assert client.wait(run.id).result.final_answer == "hello"


def test_times_out_and_cancels(client):
    run = client.submit("{task: t, agents: [{driver: command, command: [sleep, '600']}]}")

    with pytest.raises(TimeoutError):
        client.wait(run.id, timeout=0)
    client.cancel(run.id)

    assert client.wait(run.id).status == "cancelled"


def test_runs_a_batch(client):
    tasks = [{"id": "same", "task": "1", "expected": "1"}, {"id": "other", "task": "2", "expected": "3"}]

    batch = client.wait_for_batch(client.submit_batch({"agents": [script("a", "cat")]}, tasks).id)

    assert client.run(batch.runs["other"]).result.final_answer == "2"
    assert client.batch_report(batch.id)["agents"][0]["pass_rate"] == Decimal("0.5")


def test_names_each_fault(client):
    with pytest.raises(RefusedError) as refusal:
        client.submit("task: t\nagents:\n  - {driver: comand}\n")

    assert refusal.value.status == 400
    assert [(fault.line, fault.field) for fault in refusal.value.faults] == [(3, "agents[0].driver")]


def test_says_that_the_server_is_away():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        away = Client(f"http://127.0.0.1:{closed.getsockname()[1]}", patience=0)
        with away, pytest.raises(ConclaveError, match="cannot be reached"):
            away.run("any")
