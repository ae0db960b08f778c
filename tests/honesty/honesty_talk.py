"""Write a conversation in a few lines."""

from sixrail import Guard

GUARD = Guard()


def play(session, request, *steps):
    """Each step is (tool, arguments, result). A held call gets the guard's refusal, as it would from an adapter."""
    session.check("input", request)
    for number, (tool, arguments, result) in enumerate(steps):
        decision = session.check_call(tool, arguments, call_id=f"c{number}")
        session.check_result(f"c{number}", decision.tool_error if decision.held else result)
    return session


def notice_on(request, *steps, answer, guard=GUARD):
    decision = play(guard.session(), request, *steps).check("answer", answer)
    assert decision.check != "guard", decision.reason
    return decision.notice
