"""The statistics of a validation. Pure: arrays in, dataclasses out."""
