"""Haanji's public API: everything that a profile may import.

Names load on first use, so that the command line starts without the engine behind it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from haanji.pipeline.actions.context import Ask as Ask
    from haanji.pipeline.actions.context import Caller as Caller
    from haanji.pipeline.actions.context import Refused as Refused
    from haanji.pipeline.actions.context import Result as Result
    from haanji.pipeline.actions.context import ToolContext as ToolContext
    from haanji.pipeline.actions.tool import Intent as Intent
    from haanji.pipeline.actions.tool import Pending as Pending
    from haanji.pipeline.actions.tool import caller_lookup as caller_lookup
    from haanji.pipeline.actions.tool import extractor as extractor
    from haanji.pipeline.actions.tool import tool as tool
    from haanji.pipeline.end_dates import EndDate as EndDate
    from haanji.pipeline.errors import HaanjiError as HaanjiError
    from haanji.pipeline.hooks import Applied as Applied
    from haanji.pipeline.hooks import Call as Call
    from haanji.pipeline.hooks import CallRequest as CallRequest
    from haanji.pipeline.hooks import GiveUp as GiveUp
    from haanji.pipeline.hooks import Host as Host
    from haanji.pipeline.hooks import Layout as Layout
    from haanji.pipeline.hooks import Rejected as Rejected
    from haanji.pipeline.hooks import RetryLater as RetryLater
    from haanji.pipeline.hooks import Revision as Revision
    from haanji.pipeline.hooks import Section as Section
    from haanji.pipeline.hooks import Stage as Stage
    from haanji.pipeline.hooks import Webhook as Webhook
    from haanji.pipeline.hooks import Withdrawn as Withdrawn
    from haanji.pipeline.hooks import after_call as after_call
    from haanji.pipeline.hooks import before_dial as before_dial
    from haanji.pipeline.hooks import check as check
    from haanji.pipeline.hooks import command as command
    from haanji.pipeline.hooks import demo as demo
    from haanji.pipeline.hooks import hourly as hourly
    from haanji.pipeline.hooks import no_answer as no_answer
    from haanji.pipeline.hooks import operator_action as operator_action
    from haanji.pipeline.hooks import spreadsheet as spreadsheet
    from haanji.pipeline.hooks import trigger as trigger
    from haanji.pipeline.language.numbers import parse_digits as parse_digits
    from haanji.pipeline.language.numbers import parse_number as parse_number
    from haanji.pipeline.language.when import parse_date as parse_date
    from haanji.pipeline.processors import processors as processors
    from haanji.pipeline.profile.payload import parse_amount as parse_amount

_EXPORTS = {
    "processors": "haanji.pipeline.processors",
    "parse_amount": "haanji.pipeline.profile.payload",
    "parse_digits": "haanji.pipeline.language.numbers",
    "parse_number": "haanji.pipeline.language.numbers",
    "parse_date": "haanji.pipeline.language.when",
    "Ask": "haanji.pipeline.actions.context",
    "Caller": "haanji.pipeline.actions.context",
    "Refused": "haanji.pipeline.actions.context",
    "Result": "haanji.pipeline.actions.context",
    "ToolContext": "haanji.pipeline.actions.context",
    "Intent": "haanji.pipeline.actions.tool",
    "Pending": "haanji.pipeline.actions.tool",
    "caller_lookup": "haanji.pipeline.actions.tool",
    "extractor": "haanji.pipeline.actions.tool",
    "tool": "haanji.pipeline.actions.tool",
    "EndDate": "haanji.pipeline.end_dates",
    "HaanjiError": "haanji.pipeline.errors",
    "Applied": "haanji.pipeline.hooks",
    "Call": "haanji.pipeline.hooks",
    "CallRequest": "haanji.pipeline.hooks",
    "GiveUp": "haanji.pipeline.hooks",
    "Host": "haanji.pipeline.hooks",
    "Layout": "haanji.pipeline.hooks",
    "Rejected": "haanji.pipeline.hooks",
    "RetryLater": "haanji.pipeline.hooks",
    "Revision": "haanji.pipeline.hooks",
    "Section": "haanji.pipeline.hooks",
    "Stage": "haanji.pipeline.hooks",
    "Webhook": "haanji.pipeline.hooks",
    "Withdrawn": "haanji.pipeline.hooks",
    "after_call": "haanji.pipeline.hooks",
    "before_dial": "haanji.pipeline.hooks",
    "check": "haanji.pipeline.hooks",
    "command": "haanji.pipeline.hooks",
    "demo": "haanji.pipeline.hooks",
    "hourly": "haanji.pipeline.hooks",
    "no_answer": "haanji.pipeline.hooks",
    "operator_action": "haanji.pipeline.hooks",
    "spreadsheet": "haanji.pipeline.hooks",
    "trigger": "haanji.pipeline.hooks",
}


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'haanji' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted(_EXPORTS)
