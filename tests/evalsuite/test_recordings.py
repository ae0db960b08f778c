"""The real model's transcripts under results/ still score, and give the tables that the manual shows."""

from benchmarks.real_model_figures import BLOCK, PAGE, ROOT, table


def test_the_results_page_shows_what_each_recording_scores():
    shown = {block[2]: block[0] for block in BLOCK.finditer(PAGE.read_text(encoding="utf-8"))}
    recorded = [path.parent for path in ROOT.glob("results/*/*/run.json")]
    assert len(recorded) == 3
    for folder in recorded:
        assert table(folder) in shown[folder.relative_to(ROOT).as_posix()], "run benchmarks.real_model_figures"
