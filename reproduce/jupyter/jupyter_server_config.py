"""What .tools/jupyter changes in JupyterLab: the terminal's shell, and two of GoNB's errors."""

import os
import re
from typing import Any

from jupyter_server.services.kernels.connection.channels import (
    ZMQChannelsWebsocketConnection,
)

UNDEFINED = re.compile(r"undefined: ([\w.]+)")
EXIT = re.compile(r"exit status \d+\n")
ADVICE = """\
"undefined" means that no cell run so far declares the name: {names}.
Choose Run > Run All Above Selected Cell, and then run this cell again. Finished training is not repeated.
If all the cells above have run, check the spelling."""


def explained(traceback: list[str]) -> list[str]:
    """Puts advice in place of all but the first complaint about an undefined name."""
    undefined = [entry for entry in traceback if UNDEFINED.search(entry)]
    if not undefined:
        return traceback
    names = dict.fromkeys(UNDEFINED.findall("\n".join(undefined)))
    rest = [entry for entry in traceback if entry not in undefined[1:]]
    return [*rest, ADVICE.format(names=", ".join(names))]


class PlainErrors(ZMQChannelsWebsocketConnection):
    """Edits the kernel's messages on their way to the browser, as GoNB has no setting for either."""

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[Any]) -> None:
        _, (_, *parts) = self.session.feed_identities(outgoing_msg)
        kind = self.session.unpack(parts[0])["msg_type"]
        if kind == "stream" and EXIT.fullmatch(self.session.unpack(parts[3])["text"]):
            return  # the error that follows says the same
        if kind == "error":
            header, parent, metadata, content = map(self.session.unpack, parts[:4])
            content["traceback"] = explained(content["traceback"])
            message = self.session.msg(kind, content, parent, header, metadata)
            outgoing_msg = self.session.serialize(message)
        super().handle_outgoing_message(stream, outgoing_msg)


c = get_config()  # type: ignore[name-defined]  # noqa: F821
c.ServerApp.kernel_websocket_connection_class = PlainErrors
# Otherwise it may be a login shell, which forgets that heirloom is on PATH.
c.ServerApp.terminado_settings = {"shell_command": [os.environ.get("SHELL", "sh")]}
