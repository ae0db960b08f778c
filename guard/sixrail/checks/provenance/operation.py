"""What sort of step a call is, as far as the call alone can tell."""

from sixrail.checks.provenance.kinds import has_money_field, read_tool
from sixrail.checks.provenance.language import Kind, stem, synonyms, words
from sixrail.facts.calls.fields import Role, field_role
from sixrail.model.events import Call, Effect
from sixrail.model.lazy import lazy
from sixrail.text.names import name_words, vocabulary

_CHECKS = words("test lint linter build check format formatter")
_DOCUMENTS = vocabulary("file path filepath filename document doc notebook patch")
_PAGE_VERBS = vocabulary("click type fill press select")
_PAGE_NOUNS = words("""browser page web playwright puppeteer computer mouse keyboard element button link key text form
    field input option dropdown tab""")
_OWN_WORK = vocabulary("thought thinking sequentialthinking scratchpad")
_FINAL = vocabulary("final submit give provide return")
_HANDING_ON = {(verb, "to") for verb in ("transfer", "handoff", "escalate")}
_COLLEAGUES = vocabulary("agent agents assistant human specialist supervisor")


class Operation:
    def __init__(self, call: Call) -> None:
        self.call = call
        tool = read_tool(call.tool, call.effect, tuple(call.arguments))
        self.kinds, self.verb, self.objects, self.nouns, self.acts, self.fields = tool

    @lazy
    def is_edit(self) -> bool:
        """Whether it writes to a file or document."""
        names = (word for name in (self.call.tool, *self.call.arguments) for word in name_words(str(name)))
        return self.kinds is Kind.CHANGE and not self.call.recipients and not _DOCUMENTS.isdisjoint(names)

    @property
    def is_routine(self) -> bool:
        """Whether it is one of the many small steps that a task takes: an edit, or a click on a page."""
        return self.is_edit or self.is_page_step

    @lazy
    def is_page_step(self) -> bool:
        """Not `select_seat` or `fill_order`."""
        is_on_a_page = self.verb == "click" or not self.objects or bool(self.objects & _PAGE_NOUNS)
        return self.verb in _PAGE_VERBS and is_on_a_page and not self.call.recipients

    @property
    def is_own_business(self) -> bool:
        """Whether the agent only thinks, gives its answer, draws, or hands the conversation on."""
        name = name_words(self.call.tool)
        if not name or self.call.recipients or self.call.resources or self.call.effect is Effect.DELETE:
            return False
        if name[-1] == "answer":  # not `post_answer` or `set_security_answer`
            return len(name) == 1 or name[-2] in _FINAL
        if name[:2] in _HANDING_ON:
            return name[-1] in _COLLEAGUES and not has_money_field(self.call.arguments)
        return self.call.effect is not Effect.SEND and (name[-1] in _OWN_WORK or name[0] == "plot")

    @lazy
    def verbs(self) -> frozenset[str]:
        """The tool's own words for the action, which no list of verbs need know, and their synonyms."""
        return synonyms(self.acts | {stem(self.verb)})

    def is_named_by(self, stems: frozenset[str]) -> bool:
        """Whether text has all the nouns of the tool's name."""
        return bool(self.objects) and self.objects <= stems

    @lazy
    def is_command(self) -> bool:
        """Whether it runs free-form commands or code, or a project's own checks."""
        if self.call.effect is not Effect.EXECUTE:
            return False
        roles = {field_role(self.call.tool, Effect.EXECUTE, str(key)) for key in self.call.arguments}
        return bool(roles & {Role.COMMAND, Role.QUERY} or self.nouns & _CHECKS)
