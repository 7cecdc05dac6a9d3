"""One conversation with the listener."""

import json
import os
import socket
from pathlib import Path

LOOPBACK = "127.0.0.1"
# Longer than the studio lets an entry run.
PATIENCE_SECONDS = 150


class FlybyError(Exception):
    """The studio refused an entry."""


class NotConnected(FlybyError):
    """The listener or its page cannot be reached now."""


def announced() -> tuple[int, str]:
    """The port and the token of the server that started last."""
    path = Path(os.environ.get("FLYBY_LISTENER") or Path.home() / ".flyby" / "listener.json")
    try:
        details = json.loads(path.read_text(encoding="utf-8"))
        return int(details["port"]), str(details["token"])
    except (OSError, ValueError, KeyError) as error:
        raise NotConnected(f"{path} names no listener; start the studio with --listen") from error


class Connection:
    def __init__(self, port: int, token: str) -> None:
        try:
            self._socket = socket.create_connection((LOOPBACK, port), PATIENCE_SECONDS)
        except OSError as error:
            raise NotConnected(f"nothing listens on port {port}; start the studio with --listen") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._lines = self._socket.makefile(encoding="utf-8", newline="\n")
        try:
            self.ask(token)
        except FlybyError as error:
            self.close()
            raise NotConnected(str(error)) from error

    def ask(self, line: str) -> str:
        """Sends a whole entry as one line, and returns what it prints."""
        output = []
        try:
            self._socket.sendall(f"{line}\n".encode())
            while (reply := self._lines.readline().removesuffix("\n")).startswith("="):
                output.append(reply[2:])
        except OSError as error:
            raise NotConnected(f"the listener is gone: {error}") from error
        if not reply or reply.startswith("error: no studio is open"):
            raise NotConnected(reply.removeprefix("error: ") or "the listener is gone")
        if reply != "ok":
            raise FlybyError(reply.removeprefix("error: "))
        return "\n".join(output)

    def close(self) -> None:
        self._lines.close()
        self._socket.close()
