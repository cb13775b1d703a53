"""The step of action.yml: starts a run from the inputs, follows it, and reports its pull request."""

import json
import os
import secrets
import signal
import sys
import textwrap
from typing import Any

from conclave import Client, ConclaveError, Run

_SHOWN = {"agent.started": "started", "agent.finished": "ended"}


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name}", "").strip()


def agents() -> list[dict[str, Any]]:
    if given("AGENTS").startswith("["):
        try:
            return list(json.loads(given("AGENTS")))
        except json.JSONDecodeError as error:
            raise ConclaveError(f"The input 'agents' is not JSON: {error}") from error
    members = [line.partition(":") for line in given("AGENTS").split()]
    return [
        {"name": f"{driver}-{number}", "driver": driver, "model": model or None}
        for number, (driver, _, model) in enumerate(members, start=1)
    ]


def run_file() -> dict[str, Any]:
    if not given("CHECK"):
        raise ConclaveError("The input 'check' is empty, and would pass every patch. Give it a command.")
    panel = agents()
    labels = [label.strip() for label in given("LABELS").split(",") if label.strip()]
    return {
        "task": given("TASK"),
        "profile": given("PROFILE") or None,
        "metadata": {"github_run": os.environ["GITHUB_RUN_ID"]},
        "repository": {"name": given("REPOSITORY"), "ref": given("REF") or None},
        "setup": ["sh", "-c", given("SETUP")] if given("SETUP") else None,
        "network": {"allow": given("ALLOW").replace(",", " ").split()},
        "max_cost_usd": given("MAX_COST") or None,
        "agents": panel,
        "max_concurrent": max(len(panel), 3),
        "synthesis": {
            "check": ["sh", "-c", given("CHECK")],
            "open_pull_request": {"draft": given("DRAFT") or None, "labels": labels},
        },
    }


def show(text: str) -> None:
    """The runner obeys some lines of a step's output, and this text may come from an issue or an agent."""
    mark = secrets.token_hex(16)
    print(f"::stop-commands::{mark}\n{text}\n::{mark}::", flush=True)


def append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


def report(run: Run) -> None:
    summary = run.result.summary if run.result else ""
    show(summary)
    append(
        "GITHUB_STEP_SUMMARY",
        f"Run `{run.id}` {run.status}, for ${run.cost_usd}.\n\n{textwrap.indent(summary, '    ')}\n",
    )
    outputs = {
        "run-id": run.id,
        "status": run.status,
        "cost-usd": run.cost_usd,
        "pull-request": "".join(run.pull_requests[-1:]),
    }
    for name, value in outputs.items():
        mark = secrets.token_hex(16)
        append("GITHUB_OUTPUT", f"{name}<<{mark}\n{value}\n{mark}\n")


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Client() as client:
        run = client.submit(run_file())
        try:
            print(f"Run {run.id} was accepted.", flush=True)
            for event in client.events(run.id):
                if event.type in _SHOWN:
                    print(event.agent, _SHOWN[event.type], flush=True)
        except KeyboardInterrupt:
            client.cancel(run.id)
        run = client.wait(run.id)
    report(run)
    return 0 if run.status == "succeeded" else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ConclaveError as failure:
        show(str(failure))
        sys.exit(2)
