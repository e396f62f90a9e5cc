import io

import numpy as np
import pydicom
from pydicom.dataset import Dataset, FileMetaDataset

from corpus.formats.dicom_headers import without_identity
from corpus.formats.radiographs import decode_radiograph


def dicom(
    pixels,
    photometric="MONOCHROME2",
    bits=12,
    syntax=pydicom.uid.ExplicitVRLittleEndian,
    **attributes,
):
    file = Dataset()
    file.file_meta = FileMetaDataset()
    file.file_meta.TransferSyntaxUID = syntax
    file.SOPClassUID = pydicom.uid.ComputedRadiographyImageStorage
    file.PatientName = "Secret^Name"
    pixels = np.asarray(pixels)
    file.set_pixel_data(pixels.astype("i2" if pixels.min() < 0 else "u2"), photometric, bits)
    for keyword, value in attributes.items():
        if isinstance(value, pydicom.DataElement):
            file.add(value)
        else:
            setattr(file, keyword, value)
    content = io.BytesIO()
    file.save_as(content, enforce_file_format=True)
    return content.getvalue()


def lut(table, first=0, bits=16, packed=False, vr="OW"):
    """A modality or VOI LUT sequence."""
    item = Dataset()
    item.add_new("LUTDescriptor", "SS" if first < 0 else "US", [len(table) % 2**16, first, bits])
    data = np.asarray(table).astype("u1" if packed else "<u2").tobytes()
    item.add_new("LUTData", vr, data if vr == "OW" else np.frombuffer(data, "<u2").tolist())
    return [item]


def greys(content):
    """From 0 to 255, as first shown. An upload's copy must show the same."""
    picture = np.asarray(decode_radiograph(content).picture())
    assert np.array_equal(picture, decode_radiograph(without_identity(content)).picture())
    return picture
