from types import SimpleNamespace

from haanji.control.dialer.claim import RouteLimits
from haanji.control.routing import RouteEntry, RoutingTable

INDIA, US = "+919800000001", "+12025550100"


def table(down=(), **entries):
    limits = RouteLimits(1, 1)
    return RoutingTable(
        {
            name: RouteEntry(SimpleNamespace(healthy=name not in down), limits, **entry)
            for name, entry in entries.items()
        }
    )


def test_the_longest_prefix_goes_first_then_priority():
    routes = table(world={}, spare={"prefixes": ("+91",), "priority": 1}, india={"prefixes": ("+91",)})
    assert routes.routes_for([], INDIA) == ["india", "spare", "world"]
    assert routes.routes_for([], US) == ["world"]


def test_a_profile_keeps_to_the_routes_that_it_names_and_the_fallback():
    routes = table(trunk={}, named={"only_by_name": True}, last={"fallback": True})
    assert routes.routes_for([], INDIA) == ["trunk", "last"]
    assert routes.routes_for(["named"], INDIA) == ["named", "last"]


def test_a_route_that_is_down_is_used_only_when_it_is_alone():
    assert table(["a"], a={}, b={}).routes_for([], INDIA) == ["b"]
    assert table(["a"], a={}).routes_for([], INDIA) == ["a"]
