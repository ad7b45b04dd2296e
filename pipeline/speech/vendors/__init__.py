"""The bundled vendors. Each module has an `stt` or a `tts` function that builds a Pipecat service."""
