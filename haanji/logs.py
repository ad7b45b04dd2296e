"""One log stream on standard error, as text or JSON, with phone numbers and secrets masked."""

import json
import logging
import re
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from loguru import logger as pipecat_logger

from haanji.pipeline.record import current_call_id

if TYPE_CHECKING:
    from loguru import Message

_PHONE = re.compile(r"(?:(?<![\w.-])|(?<=%2[Bb]))\+?\d(?: ?\d){5,10}(?=(?: ?\d){4}(?![\w-]))")
_URL_PASSWORD = re.compile(r"(://[^/\s:@]*:)[^\s/]+@")
_SHORTEST_SECRET = 6  # Masking anything shorter would garble ordinary words.
_CHATTY = ("aioice", "aiortc", "httpx", "httpx2", "huggingface_hub", "twilio", "uvicorn", "websockets")


class MaskingFormatter(logging.Formatter):
    def __init__(self, *, as_json: bool = False, secrets: Iterable[str] = ()) -> None:
        super().__init__()
        self._as_json = as_json
        self._secrets = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]

    def format(self, record: logging.LogRecord) -> str:
        message = super().format(record)
        for secret in self._secrets:
            message = message.replace(secret, "***")
        message = _PHONE.sub("***", _URL_PASSWORD.sub(r"\1***@", message))
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        call_id = current_call_id.get()
        if self._as_json:
            fields = {"time": time, "level": record.levelname, "logger": record.name, "call_id": call_id}
            return json.dumps(fields | {"message": message}, ensure_ascii=False)
        return f"{time} {record.levelname:<7} {f'[{call_id}] ' if call_id else ''}{message}"


def configure_logging(level: str = "warning", *, as_json: bool = False, secrets: Iterable[str] = ()) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(MaskingFormatter(as_json=as_json, secrets=secrets))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    for name in _CHATTY:
        logging.getLogger(name).setLevel(logging.WARNING)
    pipecat_logger.remove()
    # Pipecat's lower levels print what callers said.
    pipecat_logger.add(_forward, level="WARNING", format="{message}", diagnose=False)


def _forward(message: "Message") -> None:
    logging.getLogger("pipecat").log(message.record["level"].no, message.record["message"])
