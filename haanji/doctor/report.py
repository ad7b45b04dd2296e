"""The doctor's findings as a text to attach to a bug report, with secrets and numbers masked."""

import json
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version

from haanji.doctor.diagnosis import CallEvidence
from haanji.doctor.finding import Finding
from haanji.settings import Settings, secrets_in

_ACCOUNT_KEYS = ("username", "auth_name", "account_sid", "auth_id", "api_key")
_NUMBER = re.compile(r"\d(?:[ ()]{0,2}\d){6,}")
"""Unlike the log, a report keeps no digit of a number. A trunk's dial prefix may be a secret too."""


def report_text(settings: Settings, findings: Sequence[Finding], call: CallEvidence | None) -> str:
    versions = ", ".join(f"{name} {version(name)}" for name in ("haanji", "pipecat-ai"))
    parts = [f"{versions}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"]
    parts.append("\n".join(map(str, findings)))
    if call:
        parts.append(f"Audio: {json.dumps(call.quality)}")
        parts.append(
            "\n".join(f"{turn.role}: {turn.text} {turn.timing or ''}".strip() for turn in call.log.turns)
        )
        parts += [
            f"--- {entry['at_ms']} ms, {entry['direction']}, {entry['peer']}\n{entry['text'].strip()}"
            for entry in call.report.get("trace", ())
        ]
    tables = [*settings.trunks.values(), *(table for _, table in settings)]
    accounts = [
        name for table in tables for key in _ACCOUNT_KEYS if isinstance(name := getattr(table, key, 0), str)
    ]
    text = "\n\n".join(filter(None, parts))
    for secret in sorted(filter(None, [*secrets_in(settings), *accounts]), key=len, reverse=True):
        # A short one is masked only as a whole word, or it would garble the rest.
        text = re.sub(re.escape(secret) if len(secret) > 5 else rf"\b{re.escape(secret)}\b", "***", text)
    return _NUMBER.sub("***", text) + "\n"
