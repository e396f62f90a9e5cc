"""Readers of tables, HL7, DICOM, archives and public sets. Pure: files in, records out."""
