"""Retell's API and webhooks. A call walks the published flow; the test plays the model that picks edges.

The disconnection reasons are retell-sdk's. It does not say which status goes with each, so tests try all.
"""

import asyncio
import hmac
import json
import re
import secrets
import time
from copy import deepcopy

from aiohttp import web

from tests.doubles.carrier import CALLER_ID, Carrier, wav_bytes

KEY = "test-key"


def sign(body, key=KEY, at_ms=None):
    at_ms = at_ms or round(time.time() * 1000)
    return f"v={at_ms},d={hmac.new(key.encode(), f'{body}{at_ms}'.encode(), 'sha256').hexdigest()}"


class RetellDouble(Carrier):
    """`writes` counts changes to agents and flows. Batch tests fail where `failing` is in their name."""

    recordings_ready = True
    failing = None

    def __init__(self, **options):
        super().__init__(**options)
        self.keys = {"RETELL_API_KEY": KEY}
        self.agents, self.flows, self.definitions, self.batches = {}, {}, {}, {}
        self.writes = 0
        self._by_key = {}

    def settings(self, **more):
        return {"caller_id": CALLER_ID, "api_url": self.url} | more

    def admits(self, request):
        return request.path == "/recording.wav" or request.headers.get("Authorization") == f"Bearer {KEY}"

    def routes(self):
        def plain(method):
            async def handler(request):
                body = await request.json() if request.can_read_body else {}
                result = method(*request.match_info.values(), body)
                return result if isinstance(result, web.Response) else web.json_response(result)

            return handler

        table = {
            "/create-conversation-flow": self._create_flow,
            "/create-agent": self._create_agent,
            "/v2/list-agents": lambda body: {"items": list(self.agents.values()), "has_more": False},
            "/get-agent/{id}": lambda key, body: self.agents[key],
            "/get-conversation-flow/{id}": lambda key, body: self.flows[key],
            "/update-agent/{id}": lambda key, body: self._update(self.agents[key], body),
            "/update-conversation-flow/{id}": lambda key, body: self._update(self.flows[key], body),
            "/create-agent-version/{id}": lambda key, body: self._version(key, body["base_version"], False),
            "/publish-agent-version/{id}": lambda key, body: self._version(key, body["version"], True),
            "/v2/get-call/{id}": lambda key, body: self.calls[key].resource(),
            "/v2/stop-call/{id}": self._stop,
            "/v3/list-calls": self._list_calls,
            "/recording.wav": lambda body: web.Response(body=wav_bytes()),
            "/create-test-case-definition": self._define,
            "/delete-test-case-definition/{id}": lambda key, body: self.definitions.pop(key),
            "/create-batch-test": self._batch,
            "/get-batch-test/{id}": self._poll_batch,
            "/v2/list-test-runs/{id}": lambda key, body: {
                "items": self.batches[key]["runs"],
                "has_more": False,
            },
        }
        routes = [web.route("*", path, plain(method)) for path, method in table.items()]
        return [*routes, web.post("/v2/create-phone-call", self._create_call)]

    def _store(self, table, id_name, body):
        self.writes += 1
        key = secrets.token_hex(6)
        table[key] = body | {
            id_name: key,
            "version": 0,
            "is_published": False,
            "last_modification_timestamp": 1,
        }
        return table[key]

    def _create_flow(self, body):
        for node in body["nodes"]:
            node["display_position"] = {"x": 0, "y": 0}
        return self._store(self.flows, "conversation_flow_id", body)

    def _create_agent(self, body):
        return self._store(self.agents, "agent_id", body | {"responsiveness": 1})

    def _update(self, thing, body):
        if thing["is_published"]:
            return web.json_response({"message": "Cannot update a published version"}, status=422)
        self.writes += 1
        thing.update(body)
        return thing

    def _version(self, key, version, published):
        agent = self.agents[key]
        assert version == agent["version"]
        self.writes += 1
        for thing in (agent, self.flows[agent["response_engine"]["conversation_flow_id"]]):
            thing.update(is_published=published, version=version + (not published))
        return agent

    async def _create_call(self, request):
        body = await request.json()
        assert all(isinstance(value, str) for value in body["retell_llm_dynamic_variables"].values())
        if known := self._by_key.get(body["idempotency_key"]):
            return web.json_response(known.resource(), status=201)
        return await self.create(
            lambda: self._by_key.setdefault(body["idempotency_key"], RetellCall(self, body)),
            lambda call: web.json_response(call.resource(), status=201),
        )

    def _stop(self, key, body):
        self.spawn(self.calls[key].end("manual_stopped"))
        return web.Response(status=204)

    def _list_calls(self, body):
        (wanted,) = body["filter_criteria"]["metadata"]
        calls = [
            call for call in self.calls.values() if call.request["metadata"][wanted["key"]] == wanted["value"]
        ]
        return {"items": [{"call_id": call.sid} for call in calls], "has_more": False}

    def _define(self, body):
        key = secrets.token_hex(6)
        self.definitions[key] = body
        return {"test_case_definition_id": key}

    def _batch(self, body):
        key, cases = (
            secrets.token_hex(6),
            {one: self.definitions[one] for one in body["test_case_definition_ids"]},
        )
        runs = [
            {
                "test_case_definition_id": one,
                "status": "fail" if self.failing and self.failing in case["name"] else "pass",
            }
            for one, case in cases.items()
        ]
        self.batches[key] = {"cases": list(cases.values()), "runs": runs, "polls": 0}
        return {"test_case_batch_job_id": key, "status": "in_progress"}

    def _poll_batch(self, key, body):
        self.batches[key]["polls"] += 1
        return {"status": "complete" if self.batches[key]["polls"] > 1 else "in_progress"}


class RetellCall:
    def __init__(self, carrier, request):
        self.carrier, self.request, self.sid = carrier, request, f"call_{secrets.token_hex(8)}"
        agent = carrier.agents[request["override_agent_id"]]
        self.flow = deepcopy(carrier.flows[agent["response_engine"]["conversation_flow_id"]])
        self.status, self.reason, self.transcript = "registered", None, []
        self._nodes = {node["id"]: node for node in self.flow["nodes"]}
        self._webhook = (agent | request["agent_override"]["agent"])["webhook_url"]
        self._variables = dict(request["retell_llm_dynamic_variables"])
        self._arguments, self._held = {}, []
        self.ended = asyncio.get_running_loop().create_future()
        carrier.calls[self.sid] = self

    def resource(self):
        call = {"call_id": self.sid, "call_status": self.status, "metadata": self.request["metadata"]}
        call |= {"transcript_object": list(self.transcript), "disconnection_reason": self.reason}
        if self.status == "ended" and self.carrier.recordings_ready:
            call["recording_url"] = f"{self.carrier.url}/recording.wav"
        return call

    async def refuse(self, refusal):
        await self.end(refusal.cause, refusal.status)

    async def ring(self):
        self.carrier._ringing.put_nowait(self)

    async def answer(self):
        self.status = "ongoing"
        await self._report("call_started")
        await self._enter(self.flow["start_node_id"])

    async def say(self, text, edge=None, **arguments):
        """`edge` is what Retell's model makes of the words; `arguments` are what it gives the next tool."""
        self.note("user", text)
        self._arguments |= arguments
        node = self._node
        if edge or "always_edge" in node:
            edges = {one["id"]: one for one in node.get("edges", ())}
            await self._enter(
                (node.get("always_edge") or edges[f"{node['id']}:{edge}"])["destination_node_id"]
            )

    async def hangup(self):
        await self.end("user_hangup")

    async def end(self, reason, status="ended"):
        if not self.ended.done():
            self.status, self.reason = status, reason
            self.ended.set_result(None)
            await self._report("call_ended")
            await self._report("call_analyzed")
            for body in self._held[::-1] * 2:
                await self._post(self._webhook, body)

    async def use_tool(self, name, arguments):
        (tool,) = (tool for tool in self.flow["tools"] if tool["name"] == name)
        given = {key: value for key, value in arguments.items() if key in tool["parameters"]["properties"]}
        url = f"{tool['url']}?worker={self._fill(tool['query_params']['worker'])}"
        result = json.loads(await self._post(url, {"name": name, "args": given, "call": self.resource()}))
        self._variables |= {
            variable: result.get(path, "") for variable, path in tool["response_variables"].items()
        }
        return result

    def note(self, role, text):
        at = len(self.transcript) * 2.0
        self.transcript.append(
            {"role": role, "content": text, "words": [{"word": text, "start": at, "end": at + 1.5}]}
        )

    def _fill(self, text):
        return re.sub(r"\{\{(\w+)\}\}", lambda found: self._variables.get(found[1]) or found[0], text)

    async def _enter(self, name):
        while not self.ended.done():
            node = self._node = self._nodes[name]
            if node.get("instruction", {}).get("type") == "static_text":
                self.note("agent", self._fill(node["instruction"]["text"]))
            if node["type"] == "end":
                await self.end("agent_hangup")
            elif node["type"] == "function":
                await self.use_tool(node["tool_id"], self._arguments)
                name = next((edge for edge in node["edges"] if self._holds(edge)), node["else_edge"])[
                    "destination_node_id"
                ]
            elif node["type"] == "branch":  # Its model finds no condition true.
                name = node["else_edge"]["destination_node_id"]
            elif "skip_response_edge" in node:
                name = node["skip_response_edge"]["destination_node_id"]
            else:
                return

    def _holds(self, edge):
        return all(
            self._fill(one["left"]) == one["right"] for one in edge["transition_condition"]["equations"]
        )

    async def _report(self, event):
        body = {"event": event, "call": self.resource()}
        if self.carrier.callbacks == "disorderly":
            self._held.append(body)
        elif self.carrier.callbacks == "prompt":
            await self._post(self._webhook, body)

    async def _post(self, url, body):
        text = json.dumps(body, ensure_ascii=False)
        headers = {"X-Retell-Signature": sign(text), "Content-Type": "application/json"}
        async with self.carrier.http.post(
            self.carrier.reach(url), data=text.encode(), headers=headers
        ) as response:
            assert response.status < 500
            return await response.text()
