"""Networks, training, prediction and metrics. Pure, and runs alone as `python -m ml`."""
