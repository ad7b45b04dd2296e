"""The one adapter through which every Pipecat STT or TTS service is used, by its public API alone."""
