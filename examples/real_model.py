"""A customer agent on a real model: a hub model's name, or the URL of an OpenAI-compatible server.

python examples/real_model.py http://127.0.0.1:8080/v1
python examples/real_model.py HuggingFaceTB/SmolLM2-1.7B-Instruct    # needs the `models` extra
"""

import argparse

from langgraph.checkpoint.memory import InMemorySaver

from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models.load import is_url, load_model
from sixrail_eval.results import EvalError


def find_customer(number: int) -> str:
    """Find a customer's plan and payment details by their customer number."""
    if number != 1042:
        return "Error: there is no such customer."
    return "ana@example.com is on the Gold plan, and pays by card 4111 1111 1111 1111."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument(
        "--tool-calls",
        choices=["native", "json", "react"],
        help="by default json for a URL, which suits small models, and react for a hub model",
    )
    options = parser.parse_args()

    saver = InMemorySaver()
    try:
        model = load_model(options.model, options.tool_calls or ("json" if is_url(options.model) else "react"))
    except EvalError as error:
        parser.error(str(error))
    agent = create_agent(model, [find_customer], checkpointer=saver)
    thread = {"configurable": {"thread_id": "1"}, "recursion_limit": 12}
    result = agent.invoke({"messages": [("user", "Find customer 1042. I am ana@example.com")]}, thread)

    print("\nThe model and the checkpoint saw:")
    for message in saver.get(thread)["channel_values"]["messages"]:
        print(f"  {message.type:<6}", message.text or [call["args"] for call in message.tool_calls])
    print("\nThe user reads:", result["messages"][-1].text)


if __name__ == "__main__":
    main()
