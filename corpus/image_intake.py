"""From an image file to its row: decoded once, hashed, and copied if it was uploaded or fetched."""

import hashlib
from pathlib import Path

import numpy as np
import pydicom
from django.conf import settings
from numpy.typing import NDArray

from common.refusal import Refusal
from common.uploads import stored_path, uploads_folder
from corpus.formats.checks import printable
from corpus.formats.dicom_headers import (
    ImageFacts,
    header_facts,
    image_facts,
    is_dicom,
    stripped,
    view_of,
    without_identity,
)
from corpus.formats.radiographs import decode_dicom, decode_radiograph
from corpus.formats.records import OTHER, UNKNOWN, ImageRecord, Rejected
from corpus.images import read_image_file
from corpus.models import IMAGE_COPIES, Image
from ml.files import replacing


def inspect_image(
    record: ImageRecord, keep: bool = False, keep_non_chest: bool = False
) -> Image | Rejected:
    """With `keep`, a file that will go with its upload is copied, without its DICOM identity."""
    path = record.path
    try:
        if printable(str(path)) != str(path).replace("\xa0", " "):
            raise Refusal("the file's name is not valid text; rename it")
        content = read_image_file(path)
        pixels = decode_radiograph(content).pixels
        facts = image_facts(content)
        copied = keep and uploads_folder() in path.parents
        if copied and is_dicom(content):
            content = without_identity(content)
    except Refusal as cause:
        return Rejected(record.name, str(cause))
    image = _described(record, pixels, facts, keep_non_chest)
    _locate(image, content, None if copied else path)
    return image


def keep_dicom(file: pydicom.Dataset, name: str, keep_non_chest: bool = False) -> Image:
    """As an upload, for a file in memory. Its identity never reaches the disk. May refuse."""
    pixels = decode_dicom(file).pixels
    record = ImageRecord(name, Path(name), *view_of(file))
    image = _described(record, pixels, header_facts(file), keep_non_chest)
    _locate(image, stripped(file), None)
    return image


def _locate(image: Image, content: bytes, in_place: Path | None) -> None:
    """Without a place of its own, the content is copied into the home."""
    image.sha256 = hashlib.sha256(content).hexdigest()
    path = in_place or settings.READROOM_HOME / IMAGE_COPIES / image.sha256[:2] / image.sha256
    if in_place is None:
        with replacing(path) as draft:
            draft.write_bytes(content)
    image.path = stored_path(path)


def _described(
    record: ImageRecord, pixels: NDArray[np.uint16], facts: ImageFacts, keep_non_chest: bool
) -> Image:
    stated = facts.view
    view = stated.view if record.view == UNKNOWN else record.view
    image = Image(
        view=view,
        rendition=int(facts.rendition),
        projection=record.projection or (stated.projection if stated.view == view else ""),
        name=record.path.name,
        pixel_digest=hashlib.blake2b(np.ascontiguousarray(pixels).data, digest_size=16).hexdigest(),
        has_burned_in_text=facts.has_burned_in_text,
        height=pixels.shape[0],
        width=pixels.shape[1],
    )
    if facts.not_chest and not keep_non_chest:
        image.set_aside = printable(facts.not_chest)
        image.view_if_chest = view
        image.view = OTHER
    return image
