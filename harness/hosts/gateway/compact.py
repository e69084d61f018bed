"""`/v1/responses/compact`, where the provider writes the summary."""

import time
from base64 import b64encode
from uuid import uuid4

from inspect_ai.model import ModelOutput

from followthrough.harness.hosts.gateway import responses
from followthrough.harness.hosts.gateway.request import Json


def whole(output: ModelOutput, items: list[Json]) -> Json:
    """As OpenAI answers: the user's messages, then one item that stands for all the rest."""
    summary = b64encode(output.message.text.encode()).decode()
    return {
        "id": f"resp_{uuid4().hex}",
        "object": "response.compaction",
        "created_at": int(time.time()),
        "output": [
            *(_kept(item) for item in items if item.get("role") == "user"),
            {"type": "compaction", "id": f"cmp_{uuid4().hex}", "encrypted_content": summary},
        ],
        "usage": responses.usage(output),
    }


def _kept(message: Json) -> Json:
    content = message["content"]
    parts = [{"type": "input_text", "text": content}] if isinstance(content, str) else content
    return {"type": "message", "id": f"msg_{uuid4().hex}", "role": "user", "status": "completed", "content": parts}
