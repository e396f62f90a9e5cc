"""Fetching exams' images from the hospital's archive (its PACS), over DICOMweb."""
