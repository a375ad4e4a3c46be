"""A connection on loopback that can be dropped or slowed. For tests and benchmarks."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from scripts.driver import free_port


class Relay:
    def __init__(self, server_url: str, lag_seconds: float) -> None:
        self._server_port, self._port = urlsplit(server_url).port, free_port()
        self.url = server_url.replace(f":{self._server_port}", f":{self._port}")
        self._lag, self._down_until = lag_seconds, 0.0
        self._writers: list[asyncio.StreamWriter] = []
        self.loop = asyncio.new_event_loop()

    def drop(self, seconds: float) -> None:
        """Cut every connection, and refuse new ones for that long."""
        self._down_until = time.monotonic() + seconds
        for writer in self._writers:
            self.loop.call_soon_threadsafe(writer.transport.abort)

    async def listen(self) -> asyncio.Server:
        return await asyncio.start_server(self._connect, "127.0.0.1", self._port)

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            if time.monotonic() > self._down_until:
                answers, asker = await asyncio.open_connection("127.0.0.1", self._server_port)
                self._writers += [writer, asker]
                await asyncio.gather(self._copy(reader, asker), self._copy(answers, writer))
        writer.close()

    async def _copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Each way takes half of the lag."""
        while chunk := await reader.read(2**20):
            self.loop.call_later(self._lag / 2, writer.write, chunk)
        self.loop.call_later(self._lag / 2, writer.close)


@contextmanager
def relayed(server_url: str, lag_seconds: float = 0) -> Iterator[Relay]:
    relay = Relay(server_url, lag_seconds)
    thread = threading.Thread(target=relay.loop.run_forever)
    thread.start()
    server = asyncio.run_coroutine_threadsafe(relay.listen(), relay.loop).result()
    try:
        yield relay
    finally:
        relay.drop(0)
        relay.loop.call_soon_threadsafe(server.close)
        relay.loop.call_soon_threadsafe(relay.loop.call_later, 0.1 + lag_seconds, relay.loop.stop)
        thread.join()
