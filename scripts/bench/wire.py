"""A visitor without a browser, speaking Streamlit's own protocol over a real websocket."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from scripts.serving import Server


class Wire:
    def __init__(self, socket: ClientConnection, page: str, query: dict[str, object]) -> None:
        self._socket, self._page, self._query = socket, page, urlencode(query)
        self._box = ""
        self.errors: list[str] = []
        self.torch_errors = 0

    async def run(self, text: str | None = None) -> float:
        """Run the page, with `text` typed into its box. Gives the seconds it took."""
        start, request = time.perf_counter(), BackMsg()
        request.rerun_script.page_name = self._page
        request.rerun_script.query_string = self._query
        if text is not None:
            request.rerun_script.widget_states.widgets.add(id=self._box, string_value=text)
        await self._socket.send(request.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self._socket.recv(decode=False))
            element = reply.delta.new_element
            if element.text_area.id.endswith("seqs_widget"):
                self._box = element.text_area.id
            if element.HasField("exception"):
                self.errors.append(element.exception.message)
            if 'role="alert"' in element.html.body:
                self.torch_errors += 1
            if reply.HasField("page_info_changed"):
                self._query = reply.page_info_changed.query_string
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
        yield Wire(socket, page, query)
