"""The HTTP client under Retell's SDK, which would read a reply of any size."""

from contextlib import aclosing
from typing import Any

import httpx

from haanji.telephony.replies import read_reply


class LimitedClient(httpx.AsyncClient):
    async def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        options.update(stream=True, follow_redirects=False)
        streamed = await super().send(request, **options)
        async with aclosing(streamed):
            body = await read_reply(streamed.aiter_bytes(), request.url.host)
        streamed.headers.pop("content-encoding", None)
        return httpx.Response(streamed.status_code, headers=streamed.headers, content=body, request=request)
