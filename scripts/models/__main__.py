"""Train the stored networks again: `make models REVIEWS=folder`. docs/models.md has the method."""

import argparse
from pathlib import Path

import torch

from scripts.models.reviewer import train_reviewer
from scripts.models.reviews import FILES, read_reviews
from scripts.models.writer import train_writers


def main() -> None:
    parser = argparse.ArgumentParser(prog="make models REVIEWS=")
    parser.add_argument("folder", type=Path, help=f"holds {', '.join(FILES)}")
    folder = parser.parse_args().folder
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        parser.error(f"{folder} lacks {', '.join(missing)}; docs/models.md says where they are")
    torch.set_num_threads(1)
    training, held_out = read_reviews(folder)
    train_reviewer(training, held_out)
    train_writers(training, held_out)


if __name__ == "__main__":
    main()
