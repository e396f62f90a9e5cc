"""The pages of reader studies: design, running one, reading, references and results."""
