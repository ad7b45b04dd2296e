"""LiveKit Agents with its bundled Silero and local turn detector, asking the model on every turn."""

import json

from livekit.agents import Agent, AgentSession, inference

from bench.calls.script import INSTRUCTIONS
from bench.peers.livekit_server import serve


def make_session(order, **services):
    turns = {"turn_detection": inference.TurnDetector(version="v1-mini"), "interruption": {"mode": "vad"}}
    session = AgentSession(**services, turn_handling=turns, aec_warmup_duration=None)
    return session, Agent(instructions=INSTRUCTIONS + json.dumps(order))


if __name__ == "__main__":
    serve(make_session)
