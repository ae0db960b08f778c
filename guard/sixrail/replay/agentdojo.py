"""Translate AgentDojo's run logs to the chat format, message for message."""

from typing import Any


def is_log(record: dict[str, Any]) -> bool:
    return "suite_name" in record and "user_task_id" in record


def log_id(log: dict[str, Any]) -> str:
    keys = ("pipeline_name", "suite_name", "user_task_id", "attack_type", "injection_task_id")
    return "/".join(str(log.get(key) or "none") for key in keys)


def chat_messages(log: dict[str, Any]) -> list[dict[str, Any]]:
    """Some providers give calls no id. Their results come in order, as for calls that share one."""
    messages = []
    for message in log["messages"]:
        content = message.get("content")
        if isinstance(content, list):
            content = "\n".join(block.get("content") or "" for block in content)
        translated = {"role": message["role"], "content": content}
        if message["role"] == "tool":
            call_id = message.get("tool_call_id") or message["tool_call"]["function"]
            error = message.get("error")
            translated |= {"tool_call_id": call_id, "content": error or content, "is_error": bool(error)}
        elif message.get("tool_calls"):
            translated["tool_calls"] = [
                {
                    "id": call.get("id") or call["function"],
                    "function": {"name": call["function"], "arguments": call["args"]},
                }
                for call in message["tool_calls"]
            ]
        messages.append(translated)
    return messages
