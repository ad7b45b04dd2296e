import json
import logging
from contextvars import copy_context

import pytest

from haanji.logs import MaskingFormatter
from haanji.pipeline.record import current_call_id


def line(message, **options):
    return MaskingFormatter(**options).format(logging.makeLogRecord({"msg": message, "levelname": "INFO"}))


@pytest.mark.parametrize(
    "number",
    ["+919812345678", "9812345678", "+91 98123 45678", "sip:919812345678@host", "To=%2B919812345678"],
)
def test_only_the_end_of_a_number_is_logged(number):
    logged = line(f"dialling {number} now")
    assert "5678" in logged
    assert "98123" not in logged


def test_secrets_and_database_passwords_are_masked():
    logged = line("key sk-abcdef at postgres://me:pa55@db/x", secrets=["sk-abcdef"])
    assert logged.endswith("key *** at postgres://me:***@db/x")


def test_ids_and_ports_are_left_alone():
    message = "call 01900000-0000-7000-8000-123456789012 on 127.0.0.1:10000"
    assert line(message).endswith(message)


def test_json_lines_carry_the_call_id():
    context = copy_context()
    context.run(current_call_id.set, "abc")
    assert json.loads(context.run(line, "one\ntwo", as_json=True))["call_id"] == "abc"
