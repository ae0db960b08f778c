"""A few steps of a conversation, for the tests of masking."""

from sixrail.text.tags import PLACEHOLDER

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def typed(session, text):
    return session.check("input", text).content


def read(session, content, tool="read_file", **arguments):
    session.check_call(tool, arguments, call_id="r", recorded=True)
    return session.check_result("r", content).content


def tags(content):
    return PLACEHOLDER.findall(str(content))


def shown(session, answer):
    return session.reveal(session.check("answer", answer).content)


def streamed(session, answer, size=3):
    stream = session.stream("answer")
    pieces = [session.reveal(stream.feed(answer[at : at + size])) for at in range(0, len(answer), size)]
    return "".join(pieces) + session.reveal(stream.close()[0])


def holds(decision):
    """The rules by which the secrets check holds a call, whatever the other checks make of it."""
    return {each.rule: each.action for each in decision.findings if each.check == "secrets" and each.action.holds}
