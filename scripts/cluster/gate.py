"""The way to the object store, which can be cut at a chosen request."""

import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_BLOCK_BYTES = 1 << 20

Address = tuple[str, int]


class Gate:
    def __init__(self, own: Address, store: Address) -> None:
        self._listener, self._store = socket.create_server(own), store
        self._fatal: re.Pattern[bytes] | None = None
        self._lasting = False
        self._tripped = threading.Event()
        threading.Thread(target=self._serve, daemon=True).start()

    @contextmanager
    def cut_at(self, request: str, *, lasting: bool) -> Iterator[threading.Event]:
        """The store carries out the first such request, but its answer is lost. A lasting cut loses all after it."""
        self._fatal, self._lasting, self._tripped = re.compile(request.encode()), lasting, threading.Event()
        try:
            yield self._tripped
        finally:
            self._fatal, self._lasting = None, False

    def _is_cut(self) -> bool:
        return self._lasting and self._tripped.is_set()

    def _serve(self) -> None:
        while True:
            threading.Thread(target=self._carry, args=(self._listener.accept()[0],), daemon=True).start()

    def _carry(self, client: socket.socket) -> None:
        doomed = threading.Event()
        with suppress(OSError), client, socket.create_connection(self._store) as store:
            for end in (client, store):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._answer, args=(store, client, doomed), daemon=True).start()
            while (block := client.recv(_BLOCK_BYTES)) and not self._is_cut():
                if (fatal := self._fatal) and not self._tripped.is_set() and fatal.match(block):
                    doomed.set()
                store.sendall(block)
            store.shutdown(socket.SHUT_RDWR)

    def _answer(self, store: socket.socket, client: socket.socket, doomed: threading.Event) -> None:
        with suppress(OSError):
            while (block := store.recv(_BLOCK_BYTES)) and not self._is_cut():
                if doomed.is_set() and b"HTTP/1.1 200" in block:
                    self._tripped.set()
                    break
                client.sendall(block)
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)
