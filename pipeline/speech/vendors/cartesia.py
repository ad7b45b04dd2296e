"""Cartesia's Sonic voices."""

from pipecat.services.cartesia.tts import CartesiaTTSService

from haanji.pipeline.speech.adapter.tts import DirectOutput
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.sockets import TTS_OPTIONS, VendorSocket


class CartesiaTTS(VendorSocket, DirectOutput, CartesiaTTSService):
    pass


def tts(provider: Provider, _http: object) -> CartesiaTTS:
    settings = CartesiaTTS.Settings(model=provider.model, voice=provider.speaker, language=provider.language)
    url = f"{provider.socket_url}/tts/websocket"
    return CartesiaTTS(api_key=provider.key, url=url, settings=settings, **TTS_OPTIONS)
