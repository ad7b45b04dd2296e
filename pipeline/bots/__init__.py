"""Users' own Pipecat bots on our lines: the transport, turn strategies, `SipPhone` and `bot:` profiles."""
