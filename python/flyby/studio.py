"""Remote slots: writes are cached, merged, and sent in the background."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from . import spelling
from .connection import Connection, FlybyError, NotConnected, announced
from .spelling import Value

LOG = logging.getLogger("flyby")
RETRY_SECONDS = 0.5
# Keeps an entry well under the listener's limit.
MOST_AT_ONCE = 400


class Studio:
    """The film in the studio's page. `studio["fov"]` is a symbol of the shot under the playhead.

    Without a port and a token it uses those of the server that started last. Writes go out at most once an
    `interval`, in seconds. `on_error` gets each one that the studio refuses; the default logs a warning.
    """

    def __init__(
        self,
        port: int | None = None,
        token: str | None = None,
        *,
        interval: float = 1 / 60,
        on_error: Callable[[FlybyError], None] = LOG.warning,
    ) -> None:
        if (port is None) != (token is None):
            raise ValueError("give both a port and a token, or neither")
        self._address = None if port is None or token is None else (port, token)
        self._interval, self._on_error = interval, on_error
        self._written: dict[str, Value] = {}
        self._unsent: set[str] = set()
        self._connection: Connection | None = None
        # A write waits for the first lock only, so never for the network.
        self._slots, self._wire = threading.RLock(), threading.RLock()
        self._wanted, self._closed = threading.Event(), threading.Event()
        self._holds = 0
        self._sender = threading.Thread(target=self._keep_sending, name="flyby", daemon=True)
        self._sender.start()

    @property
    def connected(self) -> bool:
        return self._connection is not None

    def __setitem__(self, name: str, value: Value) -> None:
        spelling.literal(value)
        with self._slots:
            if self._written.get(name) != value:
                self._written[name] = value
                self._unsent.add(name)
                self._wanted.set()

    def __getitem__(self, name: str) -> Value:
        """What was last written to it from here, or else its value in the film."""
        with self._slots:
            if name in self._written:
                return self._written[name]
        return spelling.parsed(self.evaluate(f"(display (value {spelling.symbol(name)}))"))

    def proxy(self, name: str) -> "Proxy":
        """What the film calls `name`: the camera, the orbit, or something with `as NAME`."""
        return Proxy(self, name)

    @contextmanager
    def together(self) -> Iterator[None]:
        """Holds back the writes inside it, so that they reach the same frame."""
        with self._slots:
            self._holds += 1
        try:
            yield
        finally:
            with self._slots:
                self._holds -= 1
                self._wanted.set()

    def evaluate(self, entry: str) -> str:
        """Runs Scheme or a command after the writes so far, and returns what it prints."""
        with self._wire:
            self.flush()
            # As a JSON string, an unfinished entry is an error and not a wait for more lines.
            return self._ask(f":{json.dumps(entry, ensure_ascii=False)}")

    def flush(self) -> None:
        """Sends the writes so far, and waits for them. Raises the first that is refused."""
        refusals = self._send()
        if refusals:
            raise refusals[0]

    def commit(self) -> None:
        """Writes the pending values into the script, as one edit."""
        self.evaluate("commit")
        with self._slots:
            self._written = {name: self._written[name] for name in self._unsent}

    def close(self) -> None:
        """Sends what is left, if it can, and disconnects."""
        self._closed.set()
        self._wanted.set()
        self._sender.join()
        self._disconnect()

    def __enter__(self) -> "Studio":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _disconnect(self) -> None:
        with self._wire, self._slots:
            if self._connection:
                self._connection.close()
            # The next page will know none of the values.
            self._connection, self._unsent = None, set(self._written)

    def _ask(self, line: str) -> str:
        try:
            self._connection = self._connection or Connection(*(self._address or announced()))
            return self._connection.ask(line)
        except NotConnected:
            self._disconnect()
            self._wanted.set()
            raise

    def _adjust(self, values: list[tuple[str, Value]]) -> list[FlybyError]:
        forms = [f"(adjust {spelling.symbol(name)} {spelling.literal(value)})" for name, value in values]
        try:
            self._ask(forms[0] if len(forms) == 1 else f"(begin {' '.join(forms)})")
        except NotConnected:
            raise
        except FlybyError as error:
            # An entry works whole or not at all, so halving it finds the slots at fault.
            if half := len(values) // 2:
                return self._adjust(values[:half]) + self._adjust(values[half:])
            with self._slots:
                if values[0][0] not in self._unsent:
                    del self._written[values[0][0]]
            return [error]
        return []

    def _send(self, unless_held: bool = False) -> list[FlybyError]:
        with self._wire:
            with self._slots:
                if unless_held and self._holds:
                    return []
                values = [item for item in self._written.items() if item[0] in self._unsent]
                self._unsent.clear()
            starts = range(0, len(values), MOST_AT_ONCE)
            return [error for start in starts for error in self._adjust(values[start : start + MOST_AT_ONCE])]

    def _keep_sending(self) -> None:
        while True:
            is_idle = not self._wanted.wait(RETRY_SECONDS)
            is_last = self._closed.wait(self._interval)
            self._wanted.clear()
            try:
                if is_idle and self._written:
                    # Finds out if the server has gone, so that its successor gets the values.
                    with self._wire:
                        self._ask("")
                for error in self._send(unless_held=True):
                    self._on_error(error)
            except NotConnected as error:
                if is_last:
                    self._on_error(error)
                self._closed.wait(RETRY_SECONDS)
            if is_last:
                return


class Proxy:
    """An object whose attributes are the film's symbols: `lamp.at_x` is `lamp.at-x`."""

    __slots__ = ("_name", "_studio")
    _name: str
    _studio: Studio

    def __init__(self, studio: Studio, name: str) -> None:
        object.__setattr__(self, "_studio", studio)
        object.__setattr__(self, "_name", name)

    def __getattr__(self, field: str) -> Value:
        if field.startswith("_"):
            raise AttributeError(field)
        return self._studio[f"{self._name}.{field.replace('_', '-')}"]

    def __setattr__(self, field: str, value: Value) -> None:
        self._studio[f"{self._name}.{field.replace('_', '-')}"] = value
