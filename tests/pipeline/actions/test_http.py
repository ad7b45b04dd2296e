import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from haanji.control.gateway.open import trial_toolbox
from haanji.pipeline.errors import HaanjiError
from tests.control.gateway.support import call_info, live, make_profile

SPEC = """
http_tools:
  book:
    description: Book a slot
    url: "{settings.url}/rooms/{room}/bookings"
    headers: {Authorization: "Bearer {settings.key}"}
    parameters: {room: {}, people: {type: integer}, day: {type: date, required: false}}
    say: Booked as {reply.booking.id}.
    trial: {booking: {id: T1}}
  find:
    description: Find a room
    method: GET
    url: "{settings.url}/rooms"
    parameters: {people: {type: integer}}
policy: {tools: {find: {anyone: true}}}
"""


@pytest.fixture
async def service():
    async def handle(request):
        server.ports.add(request.transport.get_extra_info("peername"))
        server.seen.append((request.raw_path, request.headers, await request.text()))
        return web.json_response(server.reply, status=server.status, headers={"Location": "/elsewhere"})

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handle)
    server = TestServer(app)
    server.seen, server.status, server.reply = [], 200, {"booking": {"id": "B7"}}
    server.ports = set()
    async with server:
        server.settings = {"url": str(server.make_url("/")), "key": "key-1234"}
        yield server


@pytest.fixture
async def gateway(store, service, tmp_path):
    return await live(store, make_profile(tmp_path, SPEC), settings=service.settings)


async def test_a_callers_words_stay_text_and_a_repeat_sends_nothing(gateway, service):
    arguments = {"room": "../a?b={settings.key}", "people": "3", "day": "2027-03-01"}
    results = [await gateway.run("book", arguments, source="model") for _ in range(2)]
    assert [result.say for result in results] == ["Booked as B7."] * 2
    ((path, headers, body),) = service.seen
    assert path.replace("%3D", "=") == "/rooms/..%2Fa%3Fb=%7Bsettings.key%7D/bookings"
    assert (headers["Authorization"], body) == ("Bearer key-1234", '{"people": 3, "day": "2027-03-01"}')
    assert (await gateway.run("book", {"room": "..", "people": 1}, source="model")).status == "failed"


async def test_a_get_sends_its_arguments_as_the_query(gateway, service):
    await gateway.run("find", {"people": 2}, source="model")
    assert service.seen[0][0] == "/rooms?people=2"


@pytest.mark.parametrize(("code", "status"), [(500, "failed"), (302, "failed"), (404, "blocked")])
async def test_a_retry_after_trouble_has_the_same_key(gateway, service, code, status):
    service.status = code
    for _ in range(2):
        assert (await gateway.run("book", {"room": "a", "people": 1}, source="model")).status == status
    first, second = (headers["Idempotency-Key"] for _, headers, _ in service.seen)
    assert first == second


async def test_a_get_is_never_stale_and_keeps_its_connection(gateway, service):
    for free in (3, 2, 1):
        service.reply = {"free": free}
        assert (await gateway.run("find", {"people": 2}, source="model")).data == {"free": free}
    assert len(service.ports) == 1


async def test_an_error_reaches_the_model_and_the_record_without_our_key(gateway, service):
    service.status, service.reply = 409, {"why": "just taken", "others": ["10:30"], "key": "key-1234"}
    result = await gateway.run("book", {"room": "a", "people": 1}, source="model")
    told = {"http_status": 409, "error": service.reply | {"key": "****"}}
    assert (result.status, result.brief()["data"], gateway.audit[-1].data) == ("failed", told, told)
    service.reply = "x" * 1_000_000
    result = await gateway.run("book", {"room": "a", "people": 1}, source="model")
    assert len(result.data["error"]) == 2000


async def test_a_write_with_an_odd_reply_still_counts_as_done(gateway, service):
    service.reply = {}
    assert (await gateway.run("book", {"room": "a", "people": 1}, source="model")).status == "done"


async def test_a_trial_sends_nothing(service, tmp_path):
    profile = make_profile(tmp_path, SPEC)
    async with trial_toolbox(profile, call_info(profile, trial=True), settings=service.settings) as gateway:
        assert (await gateway.run("book", {"room": "a", "people": 1}, source="model")).say == "Booked as T1."
    assert service.seen == []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{settings.url}/rooms/", "https://{room}.example/", "picks the host"),
        ("{find: {", "{fnd: {", "no tool named fnd"),
    ],
)
def test_mistakes_are_caught_at_load(tmp_path, old, new, cause):
    with pytest.raises(HaanjiError, match=cause):
        make_profile(tmp_path, SPEC.replace(old, new))
