"""For commands that use the control plane, whether or not a server is running."""

from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from haanji.cli.database import with_store
from haanji.settings import load_profiles, load_settings, load_speech

if TYPE_CHECKING:
    from haanji.control.control_plane import ControlPlane
    from haanji.control.store import Store
    from haanji.pipeline.profile.profile import Profile

T = TypeVar("T")


def with_plane(config: Path | None, work: Callable[["ControlPlane"], Awaitable[T]]) -> T:
    from haanji.control.control_plane import ControlPlane
    from haanji.pipeline.llm.chat import open_model

    settings = load_settings(config)

    @cache
    def ready(profile: "Profile", lang: str) -> None:
        from haanji.routes import Routes

        if Routes(settings, lambda line, name: False).needs_speech(profile):
            load_speech(settings).check(lang, profile.spec.speech)

    async def main(store: "Store") -> T:
        model = open_model(settings.model, settings.keys)
        plane = ControlPlane(
            store,
            load_profiles(settings),
            dialer=settings.dialer,
            recordings=settings.recordings,
            result_webhook=settings.result_webhook,
            tenants=settings.tenants,
            sections=settings.sections,
            public_url=settings.http.public_url,
            ready=ready,
            model=model,
        )
        try:
            return await work(plane)
        finally:
            await plane.close()
            if model:
                await model.close()

    return with_store(settings, main)
