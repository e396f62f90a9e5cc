"""HL7 v2 results. A file goes through framing, segments, reports and exams, in that order."""
