"""The `small-data` preset on Open-i: mean test AUC against the reference, with its interval."""

from benchmarks.open_i_training import OpenI

data = OpenI()
data.describe(data.train("small-data"))
