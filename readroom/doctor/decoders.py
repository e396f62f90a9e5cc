"""Whether each kind of image that hospitals send decodes to the right pixels here."""

import base64
import io

import numpy as np
import PIL.Image
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

from common.refusal import Refusal
from corpus.formats.radiographs import decode_radiograph

RAMP = np.arange(16, dtype=np.uint16).reshape(4, 4) * 273
# RAMP, compressed without loss.
FRAMES = {
    uid.JPEGLosslessSV1: (
        "/9j/wwALEAAEAAQBAREA/8QAFgABAQEAAAAAAAAAAAAAAAAACQsQ/9oACAEBAAEAAMiKIojRERFEURoiIiiKI0RE"
        "RRFEf//Z"
    ),
    uid.JPEGLSLossless: (
        "/9j/9wALEAAEAAQBAREA//gADQH//wASAEMBFABA/9oACAEBAAAAALEOIcQkiMRYgxESIw8hzECIZDSGMPD/2Q=="
    ),
    uid.JPEG2000Lossless: (
        "/0//UQApAAAAAAAEAAAABAAAAAAAAAAAAAAABAAAAAQAAAAAAAAAAAABDwEB/1IADAAAAAEAAAQEAAH/XAAEQID/"
        "ZAAFAAF4/5AACgAAAAAAMwAB/5Pf+JEIEgvTX0uTFhKVURSkvf9K8SSHnCIfllKhjEcsC6sB9bG3/9k="
    ),
}


def check_decoders() -> str:
    grey = np.full((8, 8), 128, np.uint8)
    samples: dict[str, tuple[bytes, np.ndarray]] = {
        "PNG": (_picture(RAMP, "PNG"), RAMP),
        "JPEG": (_picture(grey, "JPEG"), grey),
        "plain DICOM": (_dicom(uid.ExplicitVRLittleEndian), RAMP),
        "lossless JPEG": (_dicom(uid.JPEGLosslessSV1), RAMP),
        "JPEG-LS": (_dicom(uid.JPEGLSLossless), RAMP),
        "JPEG 2000": (_dicom(uid.JPEG2000Lossless), RAMP),
    }
    if broken := [name for name, sample in samples.items() if not _decodes(*sample)]:
        raise Refusal(
            f"These do not decode: {', '.join(broken)}. Install pillow, python-gdcm and "
            "pylibjpeg-openjpeg again, at the versions in requirements.txt."
        )
    return f"A sample of each decodes exactly: {', '.join(samples)}."


def _decodes(content: bytes, pixels: np.ndarray) -> bool:
    try:
        return np.array_equal(decode_radiograph(content).pixels, pixels)
    except Refusal:
        return False


def _picture(pixels: np.ndarray, kind: str) -> bytes:
    content = io.BytesIO()
    PIL.Image.fromarray(pixels).save(content, kind)
    return content.getvalue()


def _dicom(syntax: uid.UID) -> bytes:
    file = Dataset()
    file.file_meta = FileMetaDataset()
    file.SOPClassUID = uid.ComputedRadiographyImageStorage
    file.set_pixel_data(RAMP, "MONOCHROME2", 16)
    file.file_meta.TransferSyntaxUID = syntax
    if syntax in FRAMES:
        file.PixelData = encapsulate([base64.b64decode(FRAMES[syntax])])
        file["PixelData"].VR = "OB"
    content = io.BytesIO()
    file.save_as(content, enforce_file_format=True)
    return content.getvalue()
