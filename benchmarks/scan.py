"""Scan speed beside Presidio, LangChain's detectors and a bare RE2 pass: `python -m benchmarks.scan`."""

import re
from collections.abc import Callable

import re2

from benchmarks import texts
from benchmarks.timing import duration, interleaved, print_table
from sixrail.detect import Scanner

_PHONE = r"\+?\d[\d ().-]{7,}\d"
_ROUNDS = {200: (5, 60), 4096: (3, 12), 102_400: (1, 1)}  # size: timed batches, and texts in each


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


def _floor() -> Callable[[str], object]:
    candidates = re2.compile(rf"[\w.+-]+@[\w.-]+|{_PHONE}".encode())
    return lambda text: list(candidates.finditer(text.encode()))


def _against_peers(scanner: Scanner) -> None:
    contenders = {"sixrail": scanner.scan, "Presidio": _presidio(), "LangChain": _langchain(), "RE2 floor": _floor()}
    rows = []
    for size, (rounds, count) in _ROUNDS.items():
        for kind in texts.KINDS:
            batches = [[texts.text(kind, size, turn * count + n) for n in range(count)] for turn in range(rounds)]
            seconds = interleaved(contenders, [[texts.text(kind, 20_000, -size)], *batches])
            ratio = seconds["Presidio"] / seconds["sixrail"]
            rows.append([kind, size, *map(duration, seconds.values()), f"{ratio:.0f}x"])
    print_table("Time per scan", ["text", "characters", *contenders, "against Presidio"], rows)


def _scaling(scanner: Scanner) -> None:
    rows = []
    for make, kinds in ((texts.text, texts.KINDS), (texts.hostile, texts.HOSTILE)):
        for kind in kinds:
            pairs = [[(make(kind, 10_000, seed), make(kind, 100_000, seed))] for seed in range(4)]
            small, large = interleaved(
                {"small": lambda pair: scanner.scan(pair[0]), "large": lambda pair: scanner.scan(pair[1])}, pairs
            ).values()
            rows.append([kind, duration(small), duration(large), f"{large / small:.1f}x"])
    print_table("Ten times the input", ["text", "10 KB", "100 KB", "growth"], rows)


def main() -> None:
    scanner = Scanner()
    _against_peers(scanner)
    _scaling(scanner)


if __name__ == "__main__":
    main()
