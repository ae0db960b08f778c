"""A scan, and a whole check in a new session, beside Presidio and LangChain: `python -m benchmarks.scan`."""

import re
from collections.abc import Callable
from functools import partial

from benchmarks import texts
from benchmarks.timing import duration, interleaved, print_table
from sixrail import Guard
from sixrail.detect import Scanner

_PHONE = r"\+?\d[\d ().-]{7,}\d"
_ROUNDS = {200: (7, 60), 4096: (5, 6), 102_400: (3, 1)}  # size: timed batches, and texts in each


def _presidio() -> Callable[[str], object]:
    import tldextract
    from presidio_analyzer import predefined_recognizers as known

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)  # its bundled list, no download
    four = [known.EmailRecognizer(), known.CreditCardRecognizer(), known.IpRecognizer(), known.PhoneRecognizer()]
    return lambda text: [recognizer.analyze(text, recognizer.supported_entities, None) for recognizer in four]


def _langchain() -> Callable[[str], object]:
    from langchain.agents.middleware.pii import detect_credit_card, detect_email, detect_ip

    detectors = (detect_email, detect_credit_card, detect_ip, re.compile(_PHONE).findall)
    return lambda text: [detect(text) for detect in detectors]


def main() -> None:
    guard = Guard()
    contenders = {
        "scan": partial(Scanner().scan, whole=True),
        "check": lambda text: guard.session().check("observation", text),
        "Presidio": _presidio(),
        "LangChain": _langchain(),
    }
    rows = []
    for size, (rounds, count) in _ROUNDS.items():
        for kind in texts.KINDS:
            batches = [[texts.text(kind, size, turn * count + n) for n in range(count)] for turn in range(rounds)]
            seconds = interleaved(contenders, [[texts.text(kind, 20_000, -size)], *batches])
            ratios = [f"{seconds['Presidio'] / seconds[ours]:.0f}x" for ours in ("scan", "check")]
            rows.append([kind, size, *map(duration, seconds.values()), *ratios])
    print_table("CPU time per text", ["text", "characters", *contenders, "Presidio / scan", "Presidio / check"], rows)


if __name__ == "__main__":
    main()
