"""Calling Gatesite."""

import gzip
import json
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

Json = dict[str, Any]


class Refused(OSError):
    """Gatesite said no. The message is fit to show to a player."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Api:
    """Every call raises OSError if Gatesite cannot be reached, or refuses."""

    def __init__(self, url: str, key: str) -> None:
        self.url, self.key = url.rstrip("/"), key

    def get(self, path: str, **query: object) -> Any:
        return self.send("GET", f"{path}?{urlencode(query)}")

    def post(self, path: str, **body: object) -> Any:
        return self.send("POST", path, body)

    def put(self, path: str, **body: object) -> Any:
        return self.send("PUT", path, body)

    def send(self, method: str, path: str, body: Json | None = None) -> Any:
        headers = {"X-API-Key": self.key, "Content-Type": "application/json", "Accept-Encoding": "gzip"}
        data = None if body is None else json.dumps(body).encode()
        try:
            with urlopen(
                Request(f"{self.url}/api/{path}", data, headers, method=method), timeout=10
            ) as answer:
                content = answer.read()
        except HTTPError as error:
            ours = error.headers.get_content_type() == "application/problem+json"  # Or a proxy's page.
            raise Refused(error.code, json.load(error)["detail"] if ours else error.reason) from error
        if answer.headers["Content-Encoding"] == "gzip":
            content = gzip.decompress(content)
        return json.loads(content) if content else None
