"""What may be said of a model from its interval against the readers, and when nothing may."""

NO_VERDICT = "no verdict"
FEW_CASES = 50
FEW_OF_ONE_ANSWER = 10


def verdict(low: float | None, high: float | None, margin: float | None) -> str:
    if low is None or high is None:
        return ""
    if low > 0:
        return "agrees more"
    words = "agrees less" if high < 0 else "no difference shown"
    if margin is None:
        return words
    outcome = "non-inferior" if low > -margin else "non-inferiority not shown"
    return f"{words}; {outcome} at a margin of {margin:g}"


def overturned(words: str) -> str:
    """The verdict of a secondary endpoint whose difference does not survive Holm's correction."""
    for claim in ("agrees more", "agrees less"):
        words = words.replace(claim, "no difference shown after Holm's correction")
    return words


def why_no_verdict(cases: int, commoner_share: float, commoner_answer: str, width: float) -> str:
    """Empty if an interval of this width, on these cases, can carry a verdict."""
    if cases < FEW_CASES:
        return f"too few cases (under {FEW_CASES})"
    if round(cases * (1 - commoner_share), 6) < FEW_OF_ONE_ANSWER:
        rarer = "positive" if commoner_answer == "absent" else "negative"
        return f"too few {rarer} cases (under {FEW_OF_ONE_ANSWER})"
    # Resampling knows only the cases that it has. By the rule of three, a kind of case that is
    # not among them may still make up 3 in `cases`, so a narrower interval is too sure.
    if width < 3 / cases:
        return "nearly every case came out the same, so the interval is too narrow to trust"
    return ""
