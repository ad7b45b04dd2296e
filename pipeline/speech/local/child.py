"""The child's side of a model process. Standard input is a socket that carries pickles both ways."""

import os
import pickle
import socket
import struct
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

LENGTH = struct.Struct("!I")
_NICENESS = 5


def pack(message: object) -> bytes:
    body = pickle.dumps(message)
    return LENGTH.pack(len(body)) + body


def serve(load: Callable[[], Callable[..., Any]]) -> None:
    """Load a model and answer `(ok, result)` to each request, until the parent closes the socket or dies."""
    with socket.socket(fileno=0) as parent, parent.makefile("rb") as requests, suppress(ConnectionError):
        ok, handle = _attempt(load)
        os.nice(_NICENESS)  # From here on, the parent's 20 ms tick goes first.
        parent.sendall(pack((ok, None if ok else handle)))
        while ok and len(header := requests.read(LENGTH.size)) == LENGTH.size:
            request = pickle.loads(requests.read(*LENGTH.unpack(header)))
            parent.sendall(pack(_attempt(handle, *request)))


def _attempt(function: Callable[..., Any], *arguments: Any) -> tuple[bool, Any]:
    try:
        return True, function(*arguments)
    except Exception as error:
        return False, f"{type(error).__name__}: {error}"


def open_tokenizer(path: str) -> Any:
    """It works with tokenizers 0.x too, since faster-whisper, under Pipecat's Whisper, refuses 1.0."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(path)
    if hasattr(tokenizer, "compile"):
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def open_model(path: str, skipped_optimisers: Iterable[str] = ()) -> "InferenceSession":
    """One thread a model: more would spin on the core that carries the calls."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # Every input has another length.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], disabled_optimizers=set(skipped_optimisers)
    )
