"""The most used fields of the server's objects. Each has the whole object as `json`. Money is in US dollars."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Agent:
    name: str
    status: str
    answer: str | None
    cost_usd: Decimal
    json: Json = field(repr=False)

    @classmethod
    def of(cls, json: Json) -> "Agent":
        return cls(json["name"], json["status"], json.get("answer"), Decimal(json["cost_usd"]), json)


@dataclass(frozen=True)
class Result:
    final_answer: str | None
    winner: str | None
    summary: str
    consensus_level: str
    json: Json = field(repr=False)

    @classmethod
    def of(cls, json: Json) -> "Result":
        return cls(json.get("final_answer"), json.get("winner"), json["summary"], json["consensus_level"], json)


@dataclass(frozen=True)
class Run:
    id: str
    status: str
    ended: bool
    cost_usd: Decimal
    agents: list[Agent]
    result: Result | None
    json: Json = field(repr=False)

    @classmethod
    def of(cls, json: Json) -> "Run":
        agents = [Agent.of(agent) for agent in json["agents"]]
        result = Result.of(json["result"]) if "result" in json else None
        return cls(json["id"], json["status"], "finished_at" in json, Decimal(json["cost_usd"]), agents, result, json)

    @property
    def pull_requests(self) -> list[str]:
        agents = self.json["agents"] + self.json["synthesis_agents"]
        return [url for agent in agents for url in agent["pull_requests"]]


@dataclass(frozen=True)
class Event:
    seq: int
    type: str
    agent: str | None
    json: Json = field(repr=False)

    @classmethod
    def of(cls, json: Json) -> "Event":
        return cls(json["seq"], json["type"], json.get("agent"), json)


@dataclass(frozen=True)
class Batch:
    """`tasks` says how many have each status, and `runs` has the id of each task's run."""

    id: str
    status: str
    ended: bool
    cost_usd: Decimal
    tasks: dict[str, int]
    runs: dict[str, str]
    json: Json = field(repr=False)

    @classmethod
    def of(cls, json: Json) -> "Batch":
        runs = {run["task_id"]: run["id"] for run in json["runs"]}
        cost = Decimal(json["cost_usd"])
        return cls(json["id"], json["status"], "finished_at" in json, cost, json["tasks"], runs, json)
