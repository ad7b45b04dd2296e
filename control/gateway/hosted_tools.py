"""Tool requests from a service that runs the conversation itself."""

from typing import Any

from haanji.control.gateway.core import Gateway
from haanji.control.gateway.retries import turn_of
from haanji.control.gateway.transcript_proof import TranscriptProof
from haanji.pipeline.record import CallLog, Turn
from haanji.pipeline.toolbox import Source
from haanji.telephony.events import ToolRequested


async def answer(
    gateway: Gateway, request: ToolRequested, log: CallLog, source: Source = "retell"
) -> dict[str, Any]:
    """Run the tool, log its turn, and give the reply for the host's model.

    The host's word that the caller agreed counts for nothing: the yes must be in the transcript.
    """
    turns = request.transcript.turns
    words = next((turn.text for turn in reversed(turns) if turn.role in ("caller", "user")), "")
    gateway.retries.turn, proof = turn_of(turns), TranscriptProof(turns)
    entry = await gateway.act(request.name, request.arguments, source=source, words=words, proof=proof)
    brief = entry.result().brief()
    log.turn(Turn("tool", tool_name=entry.tool, tool_arguments=entry.arguments, tool_result=brief))
    return brief
