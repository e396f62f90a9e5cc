"""From an image file to its row: decoded once, hashed, and copied if it was uploaded."""

import hashlib

from django.conf import settings

from common.refusal import Refusal
from common.uploads import stored_path, uploads_folder
from corpus.formats.checks import printable
from corpus.formats.dicom_headers import image_facts, is_dicom, without_identity
from corpus.formats.radiographs import decode_radiograph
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
    sha256 = hashlib.sha256(content).hexdigest()
    if copied:
        path = settings.READROOM_HOME / IMAGE_COPIES / sha256[:2] / sha256
        with replacing(path) as draft:
            draft.write_bytes(content)
    stated = facts.view
    view = stated.view if record.view == UNKNOWN else record.view
    image = Image(
        view=view,
        rendition=int(facts.rendition),
        projection=record.projection or (stated.projection if stated.view == view else ""),
        name=record.path.name,
        path=stored_path(path),
        sha256=sha256,
        pixel_digest=hashlib.blake2b(pixels.tobytes(), digest_size=16).hexdigest(),
        has_burned_in_text=facts.has_burned_in_text,
        height=pixels.shape[0],
        width=pixels.shape[1],
    )
    if facts.not_chest and not keep_non_chest:
        image.set_aside = printable(facts.not_chest)
        image.view_if_chest = view
        image.view = OTHER
    return image
