"""Reading one sentence of radiology English. Pure.

`suggester` is the way in. `matching` finds terms and `cues`; `negation` and `hedges` say what is
absent or uncertain; `understanding` says what was not understood, which bars "negative".
"""
