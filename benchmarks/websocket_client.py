"""A simulated browser's Streamlit session, over Streamlit's WebSocket protocol."""

import asyncio

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

RESPONSE_TIMEOUT_SECONDS = 120


async def open_session(address: str) -> ClientConnection:
    return await connect(
        f"ws://{address}/_stcore/stream",
        subprotocols=[Subprotocol("streamlit")],
        max_size=None,
        proxy=None,
        open_timeout=RESPONSE_TIMEOUT_SECONDS,
        ping_interval=None,
    )


async def run_script(session: ClientConnection, link: str = "", *widget_states: WidgetState) -> list[Element]:
    """Run the page at `link`, and return its elements. Raises RuntimeError if one is an exception."""
    request = BackMsg()
    request.rerun_script.page_name, _, request.rerun_script.query_string = link.partition("?")
    request.rerun_script.widget_states.widgets.extend(widget_states)
    await session.send(request.SerializeToString())
    elements: list[Element] = []
    async with asyncio.timeout(RESPONSE_TIMEOUT_SECONDS):
        while not (message := ForwardMsg.FromString(await session.recv(decode=False))).HasField(
            "script_finished"
        ):
            element = message.delta.new_element
            if element.HasField("exception"):
                raise RuntimeError(f"/{link} raised an exception: {element.exception.message}")
            elements.append(element)
    return elements
