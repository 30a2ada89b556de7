"""The requests that a front end makes by itself, for a conversation's title, tags or follow-ups.

They are answered here, with no record and no model. They quote the conversation, restored names included,
and without its record the guard would not know all of those.
"""

import json
import re

from paravent.server.chat.request import ChatRequest, text_of

_TITLE = "Consultation de dossier"
# Open WebUI takes the key that its task expects, and ignores the others.
_FOR_ANY_TASK = json.dumps({"title": _TITLE, "tags": [], "follow_ups": [], "queries": []})
_OPEN_WEBUI = re.compile(r"\s*#+ Task:.*?<chat_history>", re.DOTALL)
_PLAIN_TITLE = re.compile(r"[^\n]{0,200}\btitle for (?:the|this) conversation\b", re.IGNORECASE)


def task_reply(request: ChatRequest, task: str | None, *, reads_record: bool) -> str | None:
    """Returns the reply if this is such a request. `task` is what a header calls it."""
    last = text_of(request.messages[-1].content)
    if (task and task.strip()) or (reads_record and _OPEN_WEBUI.match(last)):
        return _FOR_ANY_TASK
    return _TITLE if reads_record and _PLAIN_TITLE.match(last) else None
