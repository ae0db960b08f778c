import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = {"guard": "", "adapters": "", "evalsuite": "", "policies": "sixrail_policies/"}


def test_the_wheel_holds_every_source_and_data_file(tmp_path):
    source, expected = tmp_path / "source", set()
    for folder, prefix in PACKAGES.items():
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
        files = (path for path in (source / folder).rglob("*") if path.is_file())
        expected |= {prefix + path.relative_to(source / folder).as_posix() for path in files}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
