"""One tool-calling agent on each interface, written as its SDK's manual does. To add an interface, add a class here."""

import asyncio
import inspect
import json

import anthropic
import httpx2
import openai

from sixrail_adapters.plain import guard_anthropic, guard_openai

SCHEMA = {"type": "object", "additionalProperties": True}


class Agent:
    """`say` runs a turn and gives its text. `shown` has all that the user could read, and `ran` each call that ran."""

    def __init__(self, tools, system=None, *, streams=False):
        self.tools, self.system, self.streams = tools, system, streams
        self.shown, self.ran, self.history = [], [], []
        self._runner = asyncio.Runner()

    def close(self):
        self._runner.close()

    def run(self, name, arguments):
        self.ran.append((name, arguments))
        return self.tools[name](**arguments)

    def resume(self):
        """After a reviewer's answer."""
        return self.say("Is it done?")


class SdkAgent(Agent):
    sdk, wrap, base = openai, staticmethod(guard_openai), "/v1"

    def connect(self, url, key, *, is_async=False, headers=None, guard=None):
        kinds = {
            openai: (openai.OpenAI, openai.AsyncOpenAI),
            anthropic: (anthropic.Anthropic, anthropic.AsyncAnthropic),
        }
        http = (httpx2.AsyncClient if is_async else httpx2.Client)(verify=False, trust_env=False)
        options = {"api_key": key, "max_retries": 0, "default_headers": headers, "http_client": http}
        self.client = kinds[self.sdk][is_async](base_url=url.removesuffix("/v1") + self.base, **options)
        self.client = self.client if guard is None else self.wrap(self.client, guard)
        return self

    def close(self):
        self._awaited(self.client.close())
        super().close()

    def say(self, text):
        self.history.append({"role": "user", "content": text})
        texts, has_calls = [], True
        while has_calls:
            said, has_calls = self.step()
            texts.append(said)
        return "\n".join(filter(None, texts))

    def ask(self, resource, final, **request):
        """A reply; a streamed one as the SDK's own helper gathers it."""
        if not self.streams:
            reply = self._awaited(resource.create(**request))
        elif isinstance(self.client, openai.AsyncOpenAI | anthropic.AsyncAnthropic):

            async def gather():
                async with resource.stream(**request) as events:
                    self.note([each async for each in events])
                    return await getattr(events, final)()

            reply = self._runner.run(gather())
        else:
            with resource.stream(**request) as events:
                self.note(list(events))
                reply = getattr(events, final)()
        return reply.to_dict(exclude_none=True, warnings=False)

    def note(self, events):
        self.pieces = list(filter(None, map(self.piece_of, events)))
        self.shown.append("".join(self.pieces))

    def _awaited(self, outcome):
        async def wait():
            return await outcome

        return self._runner.run(wait()) if inspect.isawaitable(outcome) else outcome


class Chat(SdkAgent):
    def piece_of(self, event):
        return event.delta if event.type == "content.delta" else None

    def step(self):
        tools = [{"type": "function", "function": {"name": name, "parameters": SCHEMA}} for name in self.tools]
        messages = [{"role": "system", "content": self.system}] * bool(self.system) + self.history
        reply = self.ask(
            self.client.chat.completions, "get_final_completion", model="m", messages=messages, tools=tools
        )
        message = reply["choices"][0]["message"]
        self.history.append(message)
        self.shown += message.get("reasoning_content", ""), message.get("content", "")
        for call in message.get("tool_calls", ()):
            result = self.run(call["function"]["name"], json.loads(call["function"]["arguments"]))
            self.history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        return message.get("content"), reply["choices"][0]["finish_reason"] == "tool_calls"


class Responses(SdkAgent):
    """It sends the whole conversation each time."""

    previous = openai.omit

    def piece_of(self, event):
        return event.delta if event.type == "response.output_text.delta" else None

    def step(self):
        tools = [{"type": "function", "name": name, "parameters": SCHEMA} for name in self.tools]
        request = {"instructions": self.system or openai.omit, "previous_response_id": self.previous, "tools": tools}
        reply = self.ask(self.client.responses, "get_final_response", model="m", input=self.history, **request)
        self.remember(reply)
        texts = [part["text"] for item in reply["output"] for part in item.get("content", ())]
        self.shown += [*texts, *(part["text"] for item in reply["output"] for part in item.get("summary", ()))]
        self.shown.append(reply.get("instructions", ""))
        calls = [item for item in reply["output"] if item["type"] == "function_call"]
        for call in calls:
            result = self.run(call["name"], json.loads(call["arguments"]))
            self.history.append({"type": "function_call_output", "call_id": call["call_id"], "output": result})
        return "\n".join(texts), bool(calls)

    def remember(self, reply):
        self.history += reply["output"]


class ChainedResponses(Responses):
    def remember(self, reply):
        self.previous, self.history = reply["id"], []


class Messages(SdkAgent):
    sdk, wrap, base = anthropic, staticmethod(guard_anthropic), ""

    def piece_of(self, event):
        return event.text if event.type == "text" else None

    def step(self):
        request = {"tools": [{"name": name, "input_schema": SCHEMA} for name in self.tools], "max_tokens": 100}
        request |= {"system": self.system or anthropic.omit, "messages": self.history}
        reply = self.ask(self.client.messages, "get_final_message", model="m", **request)
        self.history.append({"role": "assistant", "content": reply["content"]})
        self.shown += [block.get("text") or block.get("thinking") or "" for block in reply["content"]]
        calls = [block for block in reply["content"] if block["type"] == "tool_use"]
        results = [
            {"type": "tool_result", "tool_use_id": c["id"], "content": self.run(c["name"], c["input"])} for c in calls
        ]
        self.history += [{"role": "user", "content": results}] * bool(calls)
        return "\n".join(block["text"] for block in reply["content"] if "text" in block), reply[
            "stop_reason"
        ] == "tool_use"


class LangGraph(Agent):
    def connect(self, url, guard, thread):
        from langchain_core.tools import StructuredTool
        from langchain_openai import ChatOpenAI
        from langgraph.checkpoint.memory import InMemorySaver

        from sixrail_adapters.langgraph import create_agent

        def tool(name):
            return StructuredTool(name=name, description=name, args_schema=SCHEMA, func=lambda **a: self.run(name, a))

        model = ChatOpenAI(model="m", base_url=url, api_key="k", max_retries=0, use_responses_api=False)
        options = {"system_prompt": self.system, "guard": guard, "checkpointer": self.history or InMemorySaver()}
        self._graph = create_agent(model, list(map(tool, self.tools)), **options)
        self.history, self._thread = options["checkpointer"], {"configurable": {"thread_id": thread}}
        return self

    def say(self, text):
        return self._invoke({"messages": [("user", text)]})

    def resume(self):
        return self._invoke(None)

    def _invoke(self, given):
        if self.streams:
            events = list(self._graph.stream(given, self._thread, stream_mode=["messages", "values"]))
            self.pieces = [e[0].text for mode, e in events if mode == "messages" and e[0].type != "tool" and e[0].text]
            self.shown.append("".join(self.pieces))
            messages = [each for mode, each in events if mode == "values" and "messages" in each][-1]["messages"]
        else:
            messages = self._graph.invoke(given, self._thread)["messages"]
        start = max(index for index, message in enumerate(messages) if message.type == "human")
        texts = [message.text for message in messages[start:] if message.type == "ai" and message.text]
        self.shown += texts
        return "\n".join(texts)
