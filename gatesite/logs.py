import logging
import re

# An API key is a prefix, which the pages show too, a dot and the secret.
_KEY = re.compile(r"([A-Za-z0-9]{8})\.[A-Za-z0-9]{32}")


class KeylessFormatter(logging.Formatter):
    """Hides API keys, which reach a log when a client puts one in a path or a traceback quotes one."""

    def format(self, record: logging.LogRecord) -> str:
        return _KEY.sub(r"\1.[hidden]", super().format(record))
