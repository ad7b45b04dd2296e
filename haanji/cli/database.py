"""For commands that do one thing with the database."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from haanji.cli.common import WRONG_FOLDER, run
from haanji.pipeline.errors import HaanjiError
from haanji.settings import Settings

if TYPE_CHECKING:
    from haanji.control.store import Store

T = TypeVar("T")


def with_store(settings: Settings, work: Callable[["Store"], Awaitable[T]], *, anywhere: bool = False) -> T:
    """In the wrong folder, `do-not-call add` or `forget` would succeed on a new, empty database."""
    from haanji.control.store import open_store

    if settings.is_stray and not anywhere:
        raise HaanjiError(WRONG_FOLDER)

    async def main() -> T:
        async with open_store(settings.data_dir, settings.postgres_url) as store:
            return await work(store)

    return run(main())
