"""The processes that make a call together."""

import json
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from . import _native
from ._errors import InputError
from ._watching import Watcher

Result = TypeVar("Result")


class Communicator(Protocol):
    """An mpi4py communicator."""

    def py2f(self) -> int: ...


class ThisProcess:
    """MPI_COMM_SELF, without mpi4py."""

    def py2f(self) -> int:
        return _native.self_communicator()


class Ranks:
    """This process alone. For a command that asks, which needs no MPI."""

    rank = 0
    size = 1
    handle: int | None = None

    def gather(self, mine: Any) -> list[Any]:
        """Collective. Every rank's value, which JSON must be able to hold."""
        return [mine]

    def agree(self, step: Callable[[], Result]) -> Result:
        """Collective. If the step fails on any rank, it raises on all, so that none is left waiting."""
        try:
            result = step()
        except BaseException as failure:
            self.gather(f"rank {self.rank}: {failure}")
            raise
        for complaint in self.gather(None):
            if complaint is not None:
                raise InputError(complaint)
        return result


class MpiRanks(Ranks):
    """Those of a communicator, or else all that mpirun has started."""

    def __init__(self, comm: Communicator | None) -> None:
        self.handle = None if comm is None else comm.py2f()
        *everyone, rank = _native.gather("", self.handle, Watcher())
        self.rank, self.size = int(rank), len(everyone)

    def gather(self, mine: Any) -> list[Any]:
        if self.size == 1:
            return [mine]
        return [
            json.loads(text)
            for text in _native.gather(json.dumps(mine), self.handle, Watcher())[:-1]
        ]
