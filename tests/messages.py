"""HL7 messages about a made-up patient."""


def header(issued="20240102", kind="ORU^R01", charset=""):
    return (
        rf"MSH|^~\&|RIS||||{issued}||{kind}|1|P|2.5||||||{charset}"
        "\rPID|1||999^^^X^PI~MRN4242^^^H^MR||SMALL^JANE^Q||19600102|F"
    )


def obr(status="F", accession="ACC7001", issued="20240102"):
    given = {3: accession, 7: "20240101", 16: "D1^WELBY^MARK", 22: issued, 25: status}
    return "|".join(["OBR", *(given.get(number, "") for number in range(1, 26))])


def obx(text, status="F", code="", kind="TX"):
    return f"OBX|1|{kind}|{code}||{text}||||||{status}"


def joined(*segments):
    return "\r".join(segments) + "\r"


def message(text, accession="ACC7001", issued="20240102", status="F", kind="ORU^R01"):
    """`text` is its OBX-5, or a list of them."""
    texts = [text] if isinstance(text, str) else text
    return joined(header(issued, kind), obr(status, accession, issued), *map(obx, texts))
