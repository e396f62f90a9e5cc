import io

import numpy as np
import pydicom
from pydicom.dataset import Dataset, FileMetaDataset


def dicom(pixels, photometric="MONOCHROME2", bits=12, **attributes):
    file = Dataset()
    file.file_meta = FileMetaDataset()
    file.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRLittleEndian
    file.SOPClassUID = pydicom.uid.ComputedRadiographyImageStorage
    file.PatientName = "Secret^Name"
    file.set_pixel_data(np.asarray(pixels, np.uint16), photometric, bits)
    file.update(attributes)
    content = io.BytesIO()
    file.save_as(content, enforce_file_format=True)
    return content.getvalue()


def voi_lut(table, first=0):
    item = Dataset()
    item.add_new("LUTDescriptor", "US", [len(table), first, 16])
    item.add_new("LUTData", "OW", np.asarray(table, "<u2").tobytes())
    return [item]
