"""Train or score in a process of its own. Progress goes to standard output as JSON lines."""

import argparse
import errno
import json
import os
import sys
import threading
from pathlib import Path

from ml.errors import TrainingError
from ml.events import Event, Failed, to_line
from ml.run_folder import RunFolder

OUT_OF_MEMORY = (
    "Out of memory. Clone the run with a smaller batch_size or crop_size or, if its encoder is "
    "frozen, with a smaller image_size or encoder."
)
SIGNS_OF_NO_MEMORY = ("out of memory", "can't allocate memory", "ALLOC_FAILED")


def emit(event: Event) -> None:
    print(to_line(event), flush=True)


def exit_when_stdin_closes() -> None:
    while os.read(0, 1024):
        pass
    os._exit(1)


def explain(error: Exception) -> str | None:
    if isinstance(error, TrainingError):
        return str(error)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk is full. Free some space, then resume the run."
    exhausted = any(sign in str(error) for sign in SIGNS_OF_NO_MEMORY)
    return OUT_OF_MEMORY if isinstance(error, MemoryError) or exhausted else None


def run_task(args: argparse.Namespace) -> None:
    # Importing torch takes seconds, so it waits until standard input is being watched.
    from ml import tasks
    from ml.encoder_check import check_encoder

    folder = RunFolder(args.folder)
    if args.task == "train":
        tasks.train(folder, args.cache, emit)
    elif args.task == "predict":
        tasks.predict(folder, args.exams, args.cache, args.out, args.heat, emit, args.features)
    elif args.task == "score":
        print(json.dumps(tasks.score_pictures(folder, args.pictures)))
    elif checked := check_encoder(folder.read_recipe(), args.weights):
        emit(checked)


def main() -> None:
    parser = argparse.ArgumentParser("python -m ml", description=__doc__)
    parser.add_argument("task", choices=["train", "predict", "score", "check"])
    parser.add_argument("folder", type=Path, help="the run's folder")
    parser.add_argument("pictures", type=Path, nargs="*", help="score: a frontal, then a lateral")
    parser.add_argument("--cache", type=Path, help="train, predict: the folder of resized images")
    parser.add_argument("--features", type=Path, help="predict: a cache to take features from")
    parser.add_argument("--exams", type=Path, help="predict: a manifest of the exams to score")
    parser.add_argument("--out", type=Path, help="predict: the .npz file to write")
    parser.add_argument("--heat", action="store_true", help="predict: add heat maps")
    parser.add_argument("--weights", action="store_true", help="check: also the starting weights")
    parser.add_argument("--child", action="store_true", help="exit when standard input closes")
    args = parser.parse_args()
    if args.task == "score" and len(args.pictures) not in (1, 2):
        parser.error("score needs a frontal picture, and takes a lateral")
    if args.task in ("train", "predict") and not args.cache:
        parser.error(f"{args.task} needs --cache")
    if args.task == "predict" and not (args.exams and args.out):
        parser.error("predict needs --exams and --out")
    if args.child:
        threading.Thread(target=exit_when_stdin_closes, daemon=True).start()

    try:
        run_task(args)
    except Exception as error:
        if not (message := explain(error)):
            raise
        emit(Failed(message))
        sys.exit(1)


if __name__ == "__main__":
    main()
