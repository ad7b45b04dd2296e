"""Finding profiles: the bundled ones, and the user's."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.code import BUNDLED
from haanji.pipeline.profile.loader import load_profile
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.profile.source import ProfileError


class Catalog:
    """Each profile loads once, when first asked for. A broken one leaves the others working."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        """Each folder is a profile or holds profiles. Of two with one name, the later wins."""
        self._folders: dict[str, Path] = {}
        self._loaded: dict[str, Profile | str] = {}
        for folder in (BUNDLED, *(folder.resolve() for folder in folders)):
            own = sorted(folder.glob("profile.y*ml"))
            for path in own or sorted(folder.glob("[!.]*/profile.y*ml")):
                self._folders[path.parent.name] = path.parent

    def names(self) -> list[str]:
        return sorted(self._folders)

    def get(self, name: str) -> Profile:
        if name not in self._folders:
            guess = get_close_matches(name[:80], self._folders, n=1)
            hint = f"Did you mean {guess[0]}?" if guess else f"The profiles are {', '.join(self.names())}."
            raise HaanjiError(f"there is no profile named {name[:80]!r}. {hint}")
        loaded = self._load(name)
        if isinstance(loaded, str):
            raise ProfileError(loaded)
        return loaded

    def working(self) -> list[Profile]:
        return [loaded for name in self.names() if isinstance(loaded := self._load(name), Profile)]

    def broken(self) -> dict[str, str]:
        """What is wrong with each profile that does not load."""
        return {name: loaded for name in self.names() if isinstance(loaded := self._load(name), str)}

    def _load(self, name: str) -> Profile | str:
        if name not in self._loaded:
            try:
                self._loaded[name] = load_profile(self._folders[name], self._folders)
            except ProfileError as error:
                self._loaded[name] = str(error)
        return self._loaded[name]
