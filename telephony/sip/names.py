"""The addresses of hosts that dialogs name. The agent only asks and reads; the driver looks them up."""

from collections import OrderedDict, deque
from dataclasses import dataclass

from haanji.telephony.sip.address import Peer, Uri
from haanji.telephony.sip.timers import Schedule

FRESH_S = 60
MAX_NAMES = 256


@dataclass(slots=True)
class Lookup:
    uri: Uri
    asked_s: float
    peers: list[Peer]


class HostCache:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._known: OrderedDict[tuple[str, int | None], Lookup] = OrderedDict()
        self.wanted: deque[Lookup] = deque()

    def peers(self, uri: Uri) -> list[Peer]:
        """What was last found, which may be nothing. A new or stale name is asked for."""
        key, now = (uri.host.lower(), uri.port), self._schedule.now
        lookup = self._known.pop(key, None) or Lookup(uri, now - FRESH_S - 1, [])
        self._known[key] = lookup
        if len(self._known) > MAX_NAMES:
            self._known.popitem(last=False)
        if now - lookup.asked_s > FRESH_S:
            lookup.asked_s = now
            self.wanted.append(lookup)
        return lookup.peers
