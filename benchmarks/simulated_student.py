"""A simulated browser on one page: a Streamlit session for the first paint, and then scene requests."""

import asyncio
import gzip
import html
import json
import random
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlencode

import msgspec
from websockets.asyncio.client import ClientConnection

from benchmarks.websocket_client import open_session, run_script

# As in web/scene_client.js.
CONTINUATION_SECONDS = 0.2
REQUEST_TIMEOUT_SECONDS = 10
# Chromium's headers, because the server's cost of parsing depends on them.
REQUEST_HEADERS = (
    'Connection: keep-alive\r\nsec-ch-ua-platform: "Linux"\r\nsec-ch-ua: "Chromium";v="150"\r\n'
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0\r\n"
    "sec-ch-ua-mobile: ?0\r\nAccept: */*\r\nSec-Fetch-Site: same-origin\r\nSec-Fetch-Mode: cors\r\n"
    "Sec-Fetch-Dest: empty\r\nReferer: http://localhost/\r\nAccept-Encoding: gzip, deflate, br, zstd\r\n"
    "Accept-Language: en-US,en;q=0.9\r\n"
)


def _list_step_values(minimum: float, maximum: float, step: float) -> list[str]:
    step_count = round((maximum - minimum) / abs(step))
    return [f"{round(minimum + index * abs(step), 10):g}" for index in range(step_count + 1)]


def find_controls(section_html: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the query parameter and the values of each slider and each draggable element."""
    for tag in re.findall(r'<input type="range" [^>]*', section_html):
        slider = {name: html.unescape(text) for name, text in re.findall(r'([\w-]+)="([^"]*)"', tag)}
        limits = (float(slider.get(name, 1)) for name in ("min", "max", "step"))
        options = json.loads(slider.get("data-options", "[]"))
        yield slider["data-setting"], options or _list_step_values(*limits)
    for axes in re.findall(r'data-drag="([^"]*)"', section_html):
        for axis in json.loads(html.unescape(axes)).values():
            yield axis["key"], _list_step_values(axis["min"], axis["max"], axis["step"])


class SimulatedStudent:
    session: ClientConnection

    def __init__(self, address: str, page_name: str, seed: int, **query: str) -> None:
        self.address, self.page_name, self.query = address, page_name, query
        self.rng = random.Random(seed)
        self.values_by_parameter: dict[str, list[str]] = {}
        self._digests: dict[str, str] = {}
        self._connection: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._response_time = 0.0

    async def open_page(self) -> None:
        self.session = await open_session(self.address)
        path = "" if self.page_name == "start" else self.page_name
        for element in await run_script(self.session, f"{path}?{urlencode(self.query)}"):
            if "digest" in (data := json.loads(element.bidi_component.bytes or b"{}")):
                self._digests[data["name"]] = data["digest"]
                self.values_by_parameter.update(find_controls(data["html"]))

    async def close_page(self) -> None:
        await self.session.close()
        if self._connection:
            self._connection[1].close()

    async def change_random_setting(self) -> None:
        """Change one control to a new value. Changes accumulate, so few repeat a cached scene."""
        code = self.rng.choice(sorted({key.partition(".")[0] for key in self.values_by_parameter}))
        key = self.rng.choice([key for key in self.values_by_parameter if key.partition(".")[0] == code])
        values = [value for value in self.values_by_parameter[key] if value != self.query.get(key)]
        await self.request_scene({key: self.rng.choice(values)})

    async def request_scene(self, changes: dict[str, str]) -> bool:
        """Apply `changes` to the query, and return whether any section changed."""
        digests = ".".join(f"{name}:{digest}" for name, digest in self._digests.items())
        parameters = self.query | changes | {"_locale": "en-US", "_digests": digests}
        if time.perf_counter() - self._response_time < CONTINUATION_SECONDS:
            parameters["_continued"] = "1"
        async with asyncio.timeout(REQUEST_TIMEOUT_SECONDS):
            scene = msgspec.json.decode(await self._fetch_body(urlencode(parameters)))
        self._response_time = time.perf_counter()
        if scene["errors"]:
            raise RuntimeError(f"/{self.page_name} rejected {changes}: {scene['errors']}")
        self.query = scene["query"]
        self._digests |= {name: section["digest"] for name, section in scene["sections"].items()}
        return bool(scene["sections"])

    async def _fetch_body(self, query_string: str) -> bytes:
        if self._connection:
            with suppress(asyncio.IncompleteReadError, ConnectionError):  # the server closes idle connections
                return await self._send_request(*self._connection, query_string)
            self._connection[1].close()
        host, port = self.address.partition("/")[0].split(":")
        self._connection = await asyncio.open_connection(host, port)
        return await self._send_request(*self._connection, query_string)

    async def _send_request(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, query_string: str
    ) -> bytes:
        """An HTTP library would cost the client more CPU than the request costs the server."""
        host, separator, base_path = self.address.partition("/")
        target = f"{separator}{base_path}/fm-lab/scene/{self.page_name}?{query_string}"
        writer.write(f"GET {target} HTTP/1.1\r\nHost: {host}\r\n{REQUEST_HEADERS}\r\n".encode())
        status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().lower().split("\r\n")
        if status.split()[1] != "200":
            raise RuntimeError(f"{target} returned {status}")
        headers = dict(line.split(": ", 1) for line in lines)
        body = await reader.readexactly(int(headers["content-length"]))
        return gzip.decompress(body) if "content-encoding" in headers else body
