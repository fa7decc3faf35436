"""Reading and writing JSON."""

import codecs
from collections.abc import Iterable, Mapping
from typing import IO, Any

import orjson
from rest_framework import parsers, renderers
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request

from gates.errors import TooLarge

MAX_BODY_BYTES = 64 * 2**20


def dumps(data: object) -> bytes:
    return orjson.dumps(data, default=str, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_UTC_Z)


class JSONParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(MAX_BODY_BYTES + 1)
        if len(body) > MAX_BODY_BYTES:
            raise TooLarge(f"A JSON body may have {MAX_BODY_BYTES // 2**20} MiB. Send it in smaller parts.")
        try:
            return self.loads(body.removeprefix(codecs.BOM_UTF8))
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The body is not JSON: {error}. Send valid JSON in UTF-8.") from error

    def loads(self, body: bytes) -> Any:
        return orjson.loads(body)


class JSONRenderer(renderers.BaseRenderer):
    """Also writes NumPy arrays, and `orjson.Fragment` for JSON that is ready."""

    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else dumps(data)


class FirstRenderer(DefaultContentNegotiation):
    """Answer in a route's one format, whatever the client says that it accepts."""

    def select_renderer(
        self, request: Request, renderers: Iterable[renderers.BaseRenderer], format_suffix: str | None = None
    ) -> tuple[renderers.BaseRenderer, str]:
        first = next(iter(renderers))
        return first, first.media_type
