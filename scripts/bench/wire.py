"""A visitor without a browser, speaking Streamlit's own protocol over a real websocket."""

import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from scripts.serving import Server
from seqviz.settings.table import LINK_FORMAT


class Wire:
    def __init__(self, socket: ClientConnection, page: str, query: dict[str, object]) -> None:
        self._socket, self._page, self._query = socket, page, urlencode(query)
        self._box = self._address = ""
        self._edits = 0
        self.errors: list[str] = []
        self.torch_errors = 0

    async def run(self, text: str | None = None) -> float:
        """Run the page, with `text` typed into its box. Gives the seconds it took."""
        start, request = time.perf_counter(), BackMsg()
        request.rerun_script.page_name = self._page
        request.rerun_script.query_string = self._query
        request.rerun_script.context_info.url = f"http://127.0.0.1/{self._page}"
        widgets = request.rerun_script.widget_states.widgets
        if text is not None and self._box:  # the baseline's plain text area
            widgets.add(id=self._box, string_value=text)
        elif text is not None:
            self._edits += 1
            edit = {"number": self._edits, "changes": {"seqs": text}}
            asked: dict[str, object] = {"number": self._edits, "edits": [edit]}
            asked |= {"restoring": None, "told": {}}
            widgets.add(id=self._address, json_value=json.dumps({"request": asked}))
        await self._socket.send(request.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self._socket.recv(decode=False))
            element = reply.delta.new_element
            self._box = element.text_area.id or self._box
            if element.bidi_component.component_name == "seqviz_address":
                self._address = element.bidi_component.id
                assert json.loads(element.bidi_component.json)[0]["answered"] == self._edits
            if element.HasField("exception"):
                self.errors.append(element.exception.message)
            if 'role="alert"' in element.html.body:
                self.torch_errors += 1
            if reply.HasField("script_finished"):
                return time.perf_counter() - start


@asynccontextmanager
async def visiting(server: Server, page: str = "", **query: object) -> AsyncIterator[Wire]:
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    async with connect(
        address,
        subprotocols=[Subprotocol("streamlit")],
        max_size=None,
        open_timeout=60,
        ping_interval=None,
        proxy=None,
    ) as socket:
        yield Wire(socket, page, {"v": LINK_FORMAT, **query})
