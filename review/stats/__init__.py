"""Statistics of reader studies: agreement, accuracy and MRMC. Pure."""
