"""One request of ours, sent again with credentials when the trunk challenges it."""

from collections.abc import Callable

from haanji.telephony.sip import digest
from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.message import Request, Response
from haanji.telephony.sip.settings import TrunkSettings
from haanji.telephony.sip.transaction import ClientTransaction, Layer, Owner, Result


class Exchange:
    """Sends a request until it needs no more credentials. `build` makes it afresh, with the next CSeq."""

    def __init__(
        self,
        layer: Layer,
        account: TrunkSettings,
        peer: Peer,
        build: Callable[[], Request],
        deliver: Callable[[Result], None],
        owner: Owner,
        patience_s: float | None = None,
    ) -> None:
        self._layer = layer
        self._peer = peer
        self._build = build
        self._deliver = deliver
        self._owner = owner
        self._patience_s = patience_s
        self._cancelled = False
        self._digest = None
        if account.password:
            name = account.auth_name or account.username or ""
            self._digest = digest.Client(name, account.password.get_secret_value())
        self.transaction = self._send()

    def cancel(self) -> None:
        self._cancelled = True
        self.transaction.cancel()

    @property
    def logged_in(self) -> bool:
        """Whether the request came to carry our credentials."""
        return self._digest is not None and self._digest.tried

    def login_problem(self, response: Response) -> str | None:
        """Plain words for a final response that comes down to our credentials."""
        if response.status not in (401, 407):
            return None
        if self._digest is None:
            return f"the trunk asks for a username and password, and none is set ({response})"
        if self.logged_in:
            return f"the trunk rejected the username or password ({response})"
        return f"the trunk asks for a kind of authentication that is not supported ({response})"

    def _send(self) -> ClientTransaction:
        request = self._build()
        self._layer.add_via(request, self._peer)
        if self._digest:
            self._digest.sign(request, self._layer.token())
        transaction = ClientTransaction(self._layer, request, self._peer, self._owner, self._on_result)
        if self._patience_s:
            transaction.give_up_in(self._patience_s)
        return transaction

    def _on_result(self, result: Result) -> None:
        if (
            isinstance(result, Response)
            and result.status in (401, 407)
            and not self._cancelled
            and self._digest
            and self._digest.take(result)
        ):
            self.transaction = self._send()
        else:
            self._deliver(result)
