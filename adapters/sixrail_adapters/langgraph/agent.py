"""LangChain's `create_agent`, guarded."""

from typing import Any

from langchain import agents
from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AIMessage, SystemMessage, ToolMessage, convert_to_messages
from langchain_core.runnables import RunnableLambda, ensure_config
from langgraph.graph.state import CompiledStateGraph

from sixrail import Guard, ToolSpec


def _session(guard):
    return guard.session(ensure_config()["configurable"]["__session"])


class _Checks(AgentMiddleware):
    def __init__(self, guard):
        self.guard = guard

    def wrap_model_call(self, request, handler):
        session = _session(self.guard)
        if refusal := ensure_config()["configurable"].get("__refusal"):
            return AIMessage(refusal)
        if request.system_message:
            system = session.check("system", request.system_message.content).content
            request = request.override(system_message=SystemMessage(system))
        response = handler(request)
        reply = response.result[0]
        reply.content = session.check("reasoning" if reply.tool_calls else "answer", reply.content).content
        return response

    def wrap_tool_call(self, request, handler):
        session, call, tool = _session(self.guard), request.tool_call, request.tool
        spec = ToolSpec(tool.description, {"properties": tool.args}) if tool else None
        decision = session.check_call(call["name"], call["args"], call_id=call["id"], spec=spec)
        if decision.held:
            return ToolMessage(decision.tool_error, tool_call_id=call["id"], name=call["name"], status="error")
        result = handler(request.override(tool_call={**call, "args": decision.arguments}))
        result.content = session.check_result(call["id"], result.content, error=result.status == "error" or None).content
        return result


class _Graph(CompiledStateGraph):
    def invoke(self, input, config=None, **kwargs):
        conf = dict((config or {}).get("configurable", {}))
        session = self.builder.guard.session(conf.get("thread_id"), principal=conf.get("principal"))
        conf["__session"] = session.id
        given = input["messages"]
        messages = convert_to_messages(given if isinstance(given, list) else [given])
        for index, message in enumerate(messages):
            decision = session.check("input", message.content)
            messages[index] = message.model_copy(update={"content": decision.content})
            conf["__refusal"] = decision.content if decision.held else None
        config = {**(config or {}), "configurable": conf}
        return session.reveal(super().invoke({**input, "messages": messages}, config, **kwargs))


def create_agent(model: Any, tools: Any = None, *, guard: Guard | None = None, middleware: Any = (), **options: Any):
    guard = guard or Guard()
    graph = agents.create_agent(model, tools, middleware=[*middleware, _Checks(guard)], **options)
    graph.builder.guard = guard
    graph.__class__ = _Graph
    return graph


def guard_retriever(retriever: Any, guard: Guard):
    def retrieve(query):
        session = _session(guard)
        return [
            found.model_copy(update={"page_content": session.check("retrieval", found.page_content).content})
            for found in retriever.invoke(query)
        ]

    return RunnableLambda(retrieve)
