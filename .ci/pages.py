"""Runs the `sh` and `python` blocks of each page that is named, in a new folder that holds a copy of `examples`."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def run(page: Path, folder: Path) -> None:
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    if not blocks:
        sys.exit(f"{page} has nothing to run")
    shutil.copytree(EXAMPLES, folder / "examples")
    script = ""
    for index, (language, text) in enumerate(blocks):
        if language == "python":
            (folder / f"block{index}.py").write_text(text)
        script += text if language == "sh" else f"PYTHONPATH=examples/python python block{index}.py\n"
    done = subprocess.run(["bash", "-euxo", "pipefail", "-c", script], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}{page} failed")
    print(f"{page}: {len(blocks)} blocks ran")


for name in sys.argv[1:]:
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(name), Path(scratch))
