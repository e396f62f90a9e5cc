"""Train or score in a process of its own. Progress goes to standard output as JSON lines."""

import argparse
import errno
import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from ml.errors import TrainingError
from ml.run_folder import RunFolder

OUT_OF_MEMORY = "Out of memory. Clone the run with a smaller batch_size or crop_size."


def emit(event: dict[str, Any]) -> None:
    print(json.dumps(event), flush=True)


def exit_when_stdin_closes() -> None:
    while os.read(0, 1024):
        pass
    os._exit(1)


def explain(error: Exception) -> str | None:
    if isinstance(error, TrainingError):
        return str(error)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk is full. Free some space, then resume the run."
    exhausted = "out of memory" in str(error) or "can't allocate memory" in str(error)
    return OUT_OF_MEMORY if isinstance(error, MemoryError) or exhausted else None


def main() -> None:
    parser = argparse.ArgumentParser("python -m ml", description=__doc__)
    parser.add_argument("task", choices=["train", "predict", "score"])
    parser.add_argument("folder", type=Path, help="the run's folder")
    parser.add_argument("pictures", type=Path, nargs="*", help="score: a frontal, then a lateral")
    parser.add_argument("--cache", type=Path, help="train, predict: the folder of resized images")
    parser.add_argument("--exams", type=Path, help="predict: a manifest of the exams to score")
    parser.add_argument("--out", type=Path, help="predict: the .npz file to write")
    parser.add_argument("--heat", action="store_true", help="predict: add heat maps")
    parser.add_argument("--child", action="store_true", help="exit when standard input closes")
    args = parser.parse_args()
    if args.task == "score" and len(args.pictures) not in (1, 2):
        parser.error("score needs a frontal picture, and takes a lateral")
    if args.task != "score" and not args.cache:
        parser.error(f"{args.task} needs --cache")
    if args.task == "predict" and not (args.exams and args.out):
        parser.error("predict needs --exams and --out")
    if args.child:
        threading.Thread(target=exit_when_stdin_closes, daemon=True).start()

    from ml import tasks  # After the watch has begun: importing torch takes seconds.

    try:
        if args.task == "train":
            tasks.train(RunFolder(args.folder), args.cache, emit)
        elif args.task == "score":
            emit(tasks.score_pictures(RunFolder(args.folder), args.pictures))
        else:
            tasks.predict(RunFolder(args.folder), args.exams, args.cache, args.out, args.heat, emit)
    except Exception as error:
        if not (message := explain(error)):
            raise
        emit({"event": "error", "message": message})
        sys.exit(1)


if __name__ == "__main__":
    main()
