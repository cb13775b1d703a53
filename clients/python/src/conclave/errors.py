"""What goes wrong."""

from dataclasses import dataclass
from typing import Any

import httpx


class ConclaveError(Exception):
    """The server cannot be reached, or does not have what was asked for."""


@dataclass(frozen=True)
class Fault:
    """One fault in a run file or a file of tasks."""

    field: str
    line: int | None
    message: str

    def __str__(self) -> str:
        return (f"line {self.line}: " if self.line else "") + f"{self.field}: {self.message}"


class RefusedError(ConclaveError):
    """The server answered with an error. `status` is HTTP's."""

    def __init__(self, response: httpx.Response) -> None:
        is_problem = response.headers.get("Content-Type", "").startswith("application/problem+json")
        problem: dict[str, Any] = (
            response.json() if is_problem else {"detail": f"The server answered {response.status_code}."}
        )
        self.status = response.status_code
        self.faults = [Fault(each["field"], each.get("line"), each["message"]) for each in problem.get("errors", [])]
        super().__init__("\n".join([problem["detail"], *map(str, self.faults)]))
