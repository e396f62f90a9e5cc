"""Making an iterator's next item on another core, while the caller works on this one."""

import os
import signal
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn, TypeVar

from common.refusal import Refusal

Item = TypeVar("Item")


def read_ahead(items: Iterator[list[Item]]) -> Iterator[list[Item]]:
    """`items` runs in a fork, so it must not use the database.

    A thread would share the interpreter's lock, and a process pool cannot take a generator.
    """
    receiver, sender = Pipe(duplex=False)
    if not (child := os.fork()):
        receiver.close()  # So that sending fails, and the child ends, once the parent is gone.
        _send_all(items, sender)
    sender.close()
    try:
        while (item := _receive(receiver)) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        receiver.close()
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _receive(receiver: Connection) -> Any:
    try:
        return receiver.recv()
    except (EOFError, OSError):
        raise Refusal(
            "The process that reads the files stopped, perhaps for lack of memory. Retry the job."
        ) from None


def _send_all(items: Iterator[list[Item]], sender: Connection) -> NoReturn:
    try:
        for item in items:
            sender.send(item)
        sender.send(None)
    except Exception as error:
        vars(error)["forked_frames"] = traceback.format_tb(error.__traceback__)
        sender.send(error)
    finally:
        os._exit(0)
