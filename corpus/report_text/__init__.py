"""Report text, whatever file it came from: masking, sections and sentences. Pure."""
