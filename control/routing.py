"""Which routes may carry a call, best first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from haanji.control.dialer.claim import RouteLimits
from haanji.telephony.route import Route


@dataclass(frozen=True, slots=True)
class RouteEntry:
    """A route, and the calls that it is for."""

    route: Route
    limits: RouteLimits
    prefixes: tuple[str, ...] = ()
    priority: int = 0
    fallback: bool = False
    """Tried after every other route, even those that a profile names."""
    only_by_name: bool = False
    """Used only by profiles that name it."""
    hosted: bool = False
    """It runs the conversation itself, so a dial brings the words that it needs."""

    def match(self, phone: str) -> int | None:
        """How many characters of the number this entry's prefixes cover, or None if it does not serve it."""
        return max(
            (len(prefix) for prefix in self.prefixes or ("",) if phone.startswith(prefix)), default=None
        )


@dataclass(slots=True)
class RoutingTable:
    entries: dict[str, RouteEntry] = field(default_factory=dict)

    def routes_for(self, wanted: Sequence[str], phone: str, refused: Collection[str] = ()) -> list[str]:
        """The profile's own routes in its order; else the longest prefix first.

        A route that seems down is used only when there is no other, as some trunks merely ignore probes.
        Those in `refused` have refused this call for good, and are left out.
        """
        serving = {
            name: length
            for name, entry in self.entries.items()
            if name not in refused and (length := entry.match(phone)) is not None
        }
        ranked = sorted(serving, key=lambda name: (-serving[name], self.entries[name].priority))
        general = [
            name for name in ranked if not (self.entries[name].only_by_name or self.entries[name].fallback)
        ]
        chosen = [name for name in wanted if name in serving] if wanted else general
        fallbacks = [name for name in ranked if self.entries[name].fallback and name not in chosen]
        healthy = [name for name in chosen + fallbacks if self.entries[name].route.healthy]
        return healthy or chosen or (fallbacks if refused else [])
