"""The attributes of an exam that a DICOM header gives."""

import pydicom

from corpus.formats.attribute_columns import attribute_value
from corpus.formats.dicom_values import text_of

# Not the institution or the station, which DICOM's basic de-identification profile takes out.
KEYWORDS = {
    "modality": "Modality",
    "manufacturer": "Manufacturer",
    "scanner_model": "ManufacturerModelName",
}


def attributes_in(header: pydicom.Dataset) -> dict[str, str]:
    values = {name: attribute_value(text_of(header, key)) for name, key in KEYWORDS.items()}
    return {name: value for name, value in values.items() if value}
