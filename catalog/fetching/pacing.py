"""When the next request may go to the archive. All of a fetch's threads share one `Pace`."""

import threading
import time

# After the archive has said that it is busy, requests come this far apart, or further.
SLOWED_GAP_SECONDS = 0.05
SLOWEST_GAP_SECONDS = 2.0
RECOVERY = 0.9  # of the gap, with each answer


class Stopped(Exception):
    """The fetch is ending, so a thread must not go on."""


class Pace:
    def __init__(self, rate: float) -> None:
        self._shortest_gap = self._gap = 1 / rate
        self._next_turn = 0.0
        self._paused_until = 0.0
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    @property
    def is_backing_off(self) -> bool:
        return time.monotonic() < self._paused_until

    def wait_for_turn(self) -> None:
        while True:
            self.raise_if_stopped()
            with self._lock:
                now = time.monotonic()
                if now >= self._next_turn:
                    self._next_turn = now + self._gap
                    return
                seconds = self._next_turn - now
            self.wait(seconds)

    def back_off(self, seconds: float) -> None:
        """No thread asks for this long, and afterwards they ask more slowly."""
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)
            self._next_turn = max(self._next_turn, self._paused_until)
            slowed = min(max(2 * self._gap, SLOWED_GAP_SECONDS), SLOWEST_GAP_SECONDS)
            self._gap = max(self._shortest_gap, slowed)

    def recover(self) -> None:
        with self._lock:
            self._gap = max(self._shortest_gap, RECOVERY * self._gap)

    def wait(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise Stopped

    def stop(self) -> None:
        self._stopped.set()

    def raise_if_stopped(self) -> None:
        self.wait(0)
