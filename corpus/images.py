"""Stored images: an exam's frontal and lateral, and serving them without headers or names."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse

from common.refusal import Refusal
from corpus.formats.limits import MAX_IMAGE_BYTES
from corpus.formats.pixel_stream import STREAM_VERSION, encode_pixels, encode_preview
from corpus.formats.radiographs import Radiograph, decode_radiograph
from corpus.models import BEST_FIRST, Exam, Image, ImageFile
from ml.files import replacing

VIEWS = (Image.View.FRONTAL.value, Image.View.LATERAL.value)
ENCODERS: dict[str, Callable[[Radiograph], bytes]] = {
    "preview": encode_preview,
    "pixels": encode_pixels,
}


def read_image_file(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise Refusal("the file is missing")
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise Refusal(f"the file is over {MAX_IMAGE_BYTES // 2**20} MiB, the limit")
        return path.read_bytes()
    except OSError as error:
        raise Refusal(f"the file cannot be read: {error.strerror}") from None


def load_image(image: Image) -> Radiograph:
    try:
        content = read_image_file(image.file)
    except Refusal as cause:
        raise Refusal(f"An image cannot be loaded: {cause}. Has its folder moved?") from None
    if hashlib.sha256(content).hexdigest() != image.sha256:
        raise Refusal("An image's file has changed since it was imported. Put the original back.")
    return decode_radiograph(content)


def first_images(exams: QuerySet[Exam]) -> dict[int, dict[str, Image]]:
    """For each exam that has one, its best image of each known view."""
    found: dict[int, dict[str, Image]] = {}
    images = Image.objects.filter(exam__in=exams, view__in=VIEWS).order_by(*BEST_FIRST)
    for image in images.iterator():
        found.setdefault(image.exam_id, {}).setdefault(image.view, image)
    return found


def best_of_each_view(images: Iterable[Image]) -> dict[str, Image]:
    """`BEST_FIRST` for one exam's images in memory, which need not be stored."""
    best: dict[str, Image] = {}
    for image in sorted(images, key=lambda image: (image.rendition, image.place)):
        best.setdefault(image.view, image)
    return best


def viewer_files(image: ImageFile) -> dict[str, Path]:
    folder = settings.READROOM_HOME / "cache" / f"viewer-{STREAM_VERSION}" / image.sha256[:2]
    return {form: folder / f"{image.sha256}.{form}" for form in ENCODERS}


def delete_viewer_files(image: ImageFile) -> None:
    """Also those that an earlier release cached in its own form."""
    for folder in (settings.READROOM_HOME / "cache").glob("viewer-*"):
        for form in ENCODERS:
            (folder / image.sha256[:2] / f"{image.sha256}.{form}").unlink(missing_ok=True)


def cache_for_viewer(image: Image) -> dict[str, Path]:
    """The image's preview and pixel stream. Decoding JPEG 2000 takes over a second."""
    paths = viewer_files(image)
    if not all(path.exists() for path in paths.values()):
        radiograph = load_image(image)
        for form, path in paths.items():
            with replacing(path) as draft:
                draft.write_bytes(ENCODERS[form](radiograph))
    return paths


def image_response(image: Image, form: str) -> HttpResponse:
    content = cache_for_viewer(image)[form].read_bytes()
    if form == "preview":
        return HttpResponse(content, content_type="image/jpeg")
    gzipped = {"Content-Encoding": "gzip"}
    return HttpResponse(content, content_type="application/octet-stream", headers=gzipped)
