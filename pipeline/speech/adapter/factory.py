"""Builds a provider's Pipecat service, from a bundled preset or from the import path in the settings."""

import asyncio
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

import aiohttp
from pipecat.services.stt_service import SegmentedSTTService, STTService
from pipecat.services.tts_service import TTSService
from pipecat.utils.types import is_given

from haanji.pipeline.service_loader import create_service, load_service
from haanji.pipeline.speech.providers import COMPATIBLE, Provider
from haanji.pipeline.speech.settings import Job, SpeechSettings
from haanji.pipeline.speech.vendors.sockets import tls_context
from haanji.telephony.replies import http_session

_SLOW_MODEL_S = 600
_KEEP_ALIVE_S = 120


class ServiceFactory:
    def __init__(self, settings: SpeechSettings, presets: Iterable[str]) -> None:
        """Imports only what is configured. This blocks, and raises HaanjiError for a bad import path."""
        self._presets: dict[str, ModuleType] = {
            name: import_module(f"haanji.pipeline.speech.vendors.{name}") for name in presets
        }
        self._classes: dict[tuple[str, Job], type[Any]] = {}
        for name, table in settings.custom.items():
            if table.stt:
                self._classes[name, "recognition"] = load_service(table.stt, STTService, f"speech.{name}.stt")
            if table.tts:
                self._classes[name, "voice"] = load_service(table.tts, TTSService, f"speech.{name}.tts")
        if self._presets:
            tls_context()
        self._http: aiohttp.ClientSession | None = None

    def is_segmented(self, provider: Provider) -> bool:
        if provider.custom is None:
            return provider.name == COMPATIBLE
        return issubclass(self._classes[provider.name, provider.job], SegmentedSTTService)

    async def make(self, provider: Provider) -> Any:
        if self._http is None:
            self._http = http_session(
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_S)
            )
        if provider.custom is None:
            preset = self._presets[provider.name]
            return (preset.tts if provider.job == "voice" else preset.stt)(provider, self._http)
        settings: dict[str, Any] = {"language": provider.language}
        if provider.speaker:
            settings["voice"] = provider.speaker
        offered: dict[str, Any] = {"settings": settings, "aiohttp_session": self._http}
        kind = self._classes[provider.name, provider.job]
        create = partial(create_service, kind, provider.custom.arguments(provider.job))
        if provider.is_local and provider.job == "voice":
            offered["stop_frame_timeout_s"] = _SLOW_MODEL_S
        try:  # Constructors load models and certificates, which would hold up every call's audio.
            service = await asyncio.to_thread(create, offered)
        except RuntimeError as error:
            if "event loop" not in str(error):
                raise
            service = create(offered)
        for name, value in settings.items():  # For a constructor that takes no `settings`.
            if not is_given(getattr(service.settings, name)):
                setattr(service.settings, name, value)
        return service

    async def close(self) -> None:
        if self._http:
            await self._http.close()
