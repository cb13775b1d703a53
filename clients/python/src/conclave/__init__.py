"""A client of Conclave's REST API."""

from conclave.client import Client
from conclave.errors import ConclaveError, Fault, RefusedError
from conclave.records import Agent, Batch, Event, Result, Run

__all__ = ["Agent", "Batch", "Client", "ConclaveError", "Event", "Fault", "RefusedError", "Result", "Run"]
