def message(text, accession="ACC7001", issued="20240102", status="F", kind="ORU^R01"):
    """An HL7 message about a made-up patient. `text` is its OBX-5, or a list of them."""
    order = dict.fromkeys(range(1, 26), "") | {3: accession, 7: "20240101", 22: issued, 25: status}
    order[16] = "D1^WELBY^MARK"
    segments = [
        rf"MSH|^~\&|RIS||||{issued}||{kind}|1|P|2.5",
        "PID|1||999^^^X^PI~MRN4242^^^H^MR||SMALL^JANE^Q||19600102|F",
        "|".join(["OBR", *order.values()]),
        *(f"OBX|1|TX|||{each}||||||F" for each in ([text] if isinstance(text, str) else text)),
    ]
    return "\r".join(segments) + "\r"
