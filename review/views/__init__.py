"""The pages of reader studies: design, reading and results."""
