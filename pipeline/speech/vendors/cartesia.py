"""Cartesia's Sonic voices."""

from pipecat.services.cartesia.tts import CartesiaTTSService

from haanji.media.samples import RATE
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.hosted import HostedVoice, language


class Voice(HostedVoice, CartesiaTTSService):
    def __init__(self, provider: Provider) -> None:
        super().__init__(
            api_key=provider.key,
            url=f"{provider.socket_url}/tts/websocket",
            sample_rate=RATE,
            settings=self.Settings(
                model=provider.model, voice=provider.speaker, language=language(provider.lang)
            ),
        )

    async def _read(self) -> None:
        # Pipecat's loop would reconnect, and lose the phrase without a word.
        await self._process_messages()  # type: ignore[no-untyped-call]
