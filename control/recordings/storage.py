"""A recording is first kept in the data folder. With an object store, the outbox then moves it there."""

import asyncio
import logging
import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from haanji.control.calls.attempts import attach_recording
from haanji.control.outbox.queue import ERASE, enqueue
from haanji.control.outbox.worker import Delivery, describe
from haanji.control.settings import RecordingSettings
from haanji.control.store import NotFound, Store
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import GiveUp
from haanji.pipeline.record import CallInfo

if TYPE_CHECKING:
    from obstore.store import ObjectStore

logger = logging.getLogger(__name__)


class Recordings:
    def __init__(self, store: Store, settings: RecordingSettings) -> None:
        self.settings = settings
        self._store = store
        self._folder = store.data_dir / "recordings"
        self._remote = _open_remote(settings)
        self.scratch = self._folder / "in-progress"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self.scratch.mkdir(exist_ok=True)

    def local_path(self, name: str) -> Path | None:
        """Where the recording is on this machine, unless it has been uploaded."""
        path = self._folder / name
        return path if path.exists() else None

    async def take(self, call: CallInfo, file: Path, *, keep: bool) -> None:
        """Store a finished recording and link it to its attempt, or delete it. Never raises."""
        try:
            if keep:
                await self.file(call.attempt_id, call.started_at, file)
            else:
                await asyncio.to_thread(file.unlink, missing_ok=True)
        except OSError as error:
            logger.error("Cannot store the recording: %s", error)

    async def file(self, attempt_id: str, started_at: datetime, file: Path) -> None:
        name = f"{started_at:%Y/%m/%d}/{attempt_id}{file.suffix}"
        await asyncio.to_thread(_move, file, self._folder / name)
        self._store.journal.post(
            attach_recording,
            attempt_id=attempt_id,
            name=name,
            node=self._store.node,
            upload=self._remote is not None,
        )

    async def upload(self, delivery: Delivery) -> None:
        name, attempt_id = delivery.data["name"], delivery.data["attempt_id"]
        if self._remote is None:
            raise GiveUp("recordings.url is no longer set, so the recording stays in the data folder")
        path = self._folder / name
        if uploading := path.exists():
            await self._remote.put_async(name, await asyncio.to_thread(path.read_bytes))
        async with self._store.transaction() as connection:
            query = "select recording_node from attempts where id = $1 and recording is not null for update"
            attempt = await connection.fetchrow(query, attempt_id)
            if attempt is None:  # It was erased during the upload.
                await enqueue(connection, ERASE, None, {"name": name})
            elif uploading:
                await connection.execute(
                    "update attempts set recording_node = null where id = $1", attempt_id
                )
            elif attempt["recording_node"]:
                raise GiveUp(f"the recording {name} is missing from the data folder")
        await asyncio.to_thread(path.unlink, missing_ok=True)

    async def erase(self, delivery: Delivery) -> bool:
        name = delivery.data["name"]
        await asyncio.to_thread((self._folder / name).unlink, missing_ok=True)
        if self._remote:
            with suppress(FileNotFoundError):
                await self._remote.delete_async(name)
        elif delivery.data.get("uploaded"):
            raise HaanjiError(f"the recording {name} was uploaded: set recordings.url again to erase it")
        return False

    async def copy_to(self, name: str, target: Path) -> None:
        with suppress(FileNotFoundError):
            await asyncio.to_thread(shutil.copyfile, self._folder / name, target)
            return
        if self._remote is None:
            raise NotFound(f"the recording {name} is not in this machine's data folder")
        try:
            audio = await (await self._remote.get_async(name)).bytes_async()
        except FileNotFoundError:
            raise NotFound(f"the recording {name} is not in the store") from None
        except Exception as error:
            raise HaanjiError(f"cannot read the recording store: {describe(error)}") from error
        await asyncio.to_thread(target.write_bytes, audio)

    async def check(self, timeout_s: float) -> str:
        """Whether the object store answers. Being told that an object is missing is an answer."""
        if self._remote is None:
            return "unused"
        try:
            with suppress(FileNotFoundError):
                async with asyncio.timeout(timeout_s):
                    await self._remote.head_async("ready")
        except Exception:
            return "unavailable"
        return "ok"


def _move(file: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(file, target)


def _open_remote(settings: RecordingSettings) -> "ObjectStore | None":
    if settings.url is None:
        return None
    from obstore.store import from_url

    options: dict[str, Any] = {"mkdir": True}
    if not settings.url.startswith("file:"):
        given = {
            "endpoint": settings.endpoint,
            "region": settings.region,
            "service_account": settings.service_account,
            "access_key_id": settings.access_key_id and settings.access_key_id.get_secret_value(),
            "secret_access_key": settings.secret_access_key and settings.secret_access_key.get_secret_value(),
        }
        options = {
            "config": {name: value for name, value in given.items() if value},
            "client_options": {"allow_http": (settings.endpoint or "").startswith("http:"), "timeout": "50s"},
            "retry_config": {"max_retries": 1, "retry_timeout": timedelta(seconds=10)},  # The outbox retries.
        }
    try:
        remote: ObjectStore = from_url(settings.url, **options)
    except Exception as error:
        raise HaanjiError(f"cannot use [recordings]: {describe(error)}") from error
    return remote
