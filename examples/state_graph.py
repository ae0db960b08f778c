"""Guard a hand-built StateGraph: wrap its model, tools and retriever, then the compiled graph. It runs offline."""

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.tools import create_retriever_tool
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from sixrail import Guard
from sixrail_adapters.langgraph import guard_graph, guard_model, guard_retriever, guard_tools
from sixrail_eval.models import ScriptedModel, call, in_order

guard = Guard()

notes = InMemoryVectorStore(DeterministicFakeEmbedding(size=8))
notes.add_documents([Document("Refunds take five days. Mia handles them: mia@example.com")])
retriever = guard_retriever(notes.as_retriever(), guard)
tools = guard_tools([create_retriever_tool(retriever, "search_notes", "Search the support notes.")], guard)

scripted = ScriptedModel(in_order(call("search_notes", {"query": "refunds"}), lambda messages: messages[-1].text))
model = guard_model(scripted, guard).bind_tools(tools)

builder = StateGraph(MessagesState)
builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
builder.add_node("tools", ToolNode(tools))
builder.add_edge(START, "model")
builder.add_conditional_edges("model", tools_condition)
builder.add_edge("tools", "model")
graph = guard_graph(builder.compile(checkpointer=InMemorySaver()), guard)

question = {"messages": [("user", "How long do refunds take?")]}
for token, about in graph.stream(question, {"configurable": {"thread_id": "1"}}, stream_mode="messages"):
    if about["langgraph_node"] == "model":
        print(token.text, end="", flush=True)
print()
