"""Install requirements.txt with the CPU build of torch, or the ordinary one where that is out of
reach. Runs on the standard library alone."""

import re
import subprocess
import sys
from pathlib import Path

CPU_INDEX = "https://download.pytorch.org/whl/cpu"
REQUIREMENTS = Path(__file__).parent.parent / "requirements.txt"


def pip_install(*arguments: str, quietly: bool = False) -> bool:
    command = [sys.executable, "-m", "pip", "install", "--quiet", *arguments]
    return subprocess.run(command, capture_output=quietly, check=False).returncode == 0


def main() -> int:
    lines = REQUIREMENTS.read_text("utf-8").splitlines()
    others = [line for line in lines if re.match(r"(?!torch\b)\w", line)]
    torch = next(line.split()[0] for line in lines if line.startswith("torch=="))
    print("Installing; the first time takes a few minutes.", flush=True)
    if sys.platform == "linux":  # elsewhere the ordinary wheel has no CUDA in it
        # Only torch itself comes from that index: its other packages are stale.
        options = ("--no-deps", "--retries=0", "--timeout=15", f"--index-url={CPU_INDEX}")
        if not pip_install(*options, torch, quietly=True):
            print("The CPU build of torch is out of reach; taking the ordinary one.", flush=True)
    return 0 if pip_install(torch, *others) else 1


if __name__ == "__main__":
    sys.exit(main())
