"""Synthetic reports, varied enough to leave real work for a tagger."""

import random
import re
from collections.abc import Collection, Iterable

# Each finding's prevalence, and ways to say that it is there. One choice is drawn per {a|b}.
FINDINGS = {
    "cardiomegaly": (0.24, [
        "The {heart|cardiac silhouette} is {mildly |moderately |markedly |}enlarged.",
        "{Mild|Moderate|Stable|Marked} cardiomegaly{| is noted| is again seen}.",
        "No change in {the |}cardiomegaly.",
    ]),
    "pleural effusion": (0.18, [
        "{Small|Moderate|Large} right{|-sided} pleural effusion{| is present| has developed}.",
        "No pneumothorax, {small|moderate} right pleural effusion.",
        "There is {layering |}pleural fluid {on the right|at the right base}.",
    ]),
    "consolidation": (0.15, [
        "{Patchy|Dense|Focal} consolidation in the right {upper|middle} {lobe|zone}.",
        "The lungs are clear except for {an infiltrate|consolidation} in the right mid zone.",
        "Right {mid|upper} zone opacity{, cannot exclude pneumonia| may represent pneumonia}.",
    ]),
    "hyperinflation": (0.12, [
        "The lungs are {hyperinflated|hyperexpanded}{| with flattened diaphragms}.",
        "{Increased lung volumes|Changes of emphysema}{| are noted}.",
    ]),
    "cardiac pacer": (0.12, [
        "{Left-sided|Dual-chamber|Permanent} {pacemaker|cardiac pacer}{| in place| is unchanged}.",
    ]),
    "sternotomy wires": (0.1, ["{Median |Intact |}sternotomy wires{| are seen|, as before}.", "Status post CABG."]),
    "scoliosis": (0.1, ["{Mild|Moderate|S-shaped} {thoracic |}scoliosis."]),
    "kyphosis": (0.1, ["{Exaggerated|Increased} thoracic kyphosis{| on the lateral view}."]),
}  # fmt: skip
# Said only if none of the findings beside it is there.
NORMALS = [
    (
        {"cardiomegaly"},
        "{The heart is normal in size|Heart size is within normal limits|The heart is not enlarged}.",
    ),
    (
        {"consolidation"},
        "{The lungs are clear|No focal consolidation|Both lungs are clear}{| bilaterally| today}.",
    ),
    (
        {"pleural effusion"},
        "{No|There is no} {pleural effusion or pneumothorax|effusion}{| is seen}.",
    ),
    (
        set(),
        "{No pneumothorax|The trachea is midline|No free air under the diaphragm|No pulmonary edema}.",
    ),
    (
        {"scoliosis", "kyphosis"},
        "{No acute bony abnormality|The bones are intact|Osseous structures are unremarkable}.",
    ),
]
ASIDES = [
    "{Low lung volumes|The patient is rotated|Limited inspiration}.",
    "{Faint|Vague|Streaky} {density|opacity} {over|near} the {left|right} {apex|base|hilum}, {of doubtful significance|probably overlap}.",
    "{Recommend|Consider} {follow-up in six weeks|CT if symptoms persist}.",
]
AMBIGUOUS = (
    "{No change in the appearance of the chest|Stable chest} since {yesterday|the prior study}."
)
INDICATION = "{Cough|Chest pain|Shortness of breath|Preoperative|Fever, rule out pneumonia|History of effusion}."


def draw_findings(generator: random.Random) -> list[str]:
    findings = [
        name for name, (prevalence, _) in FINDINGS.items() if generator.random() < prevalence * 0.8
    ]
    # A dependency for the LSTM to find.
    if "cardiac pacer" in findings and "cardiomegaly" not in findings and generator.random() < 0.6:
        findings.append("cardiomegaly")
    return findings


def is_said_in(text: str, templates: Iterable[str]) -> bool:
    """Whether the text has a sentence that one of the templates can give."""
    as_pattern = str.maketrans({"{": "(?:", "}": ")", ".": r"\."})
    return any(re.search(template.translate(as_pattern), text) for template in templates)


def findings_stated(text: str) -> list[str]:
    return [name for name, (_, templates) in FINDINGS.items() if is_said_in(text, templates)]


def write_report(findings: Collection[str], generator: random.Random) -> str:
    def say(template: str) -> str:
        return re.sub(
            r"\{(.*?)\}", lambda choices: generator.choice(choices[1].split("|")), template
        )

    if generator.random() < 0.015:
        return f"INDICATION: {say(INDICATION)}\n\nIMPRESSION: {say(AMBIGUOUS)}"
    # Like real ones, these reports now and then leave a finding out.
    positives = [
        say(generator.choice(FINDINGS[f][1])) for f in findings if generator.random() > 0.04
    ]
    normals = [
        say(text)
        for denied, text in NORMALS
        if denied.isdisjoint(findings) and generator.random() < 0.8
    ]
    asides = [say(text) for text in ASIDES if generator.random() < 0.06]
    body = " ".join(positives + normals + asides) or "Frontal and lateral views were obtained."
    numbered = " ".join(f"{number}. {text}" for number, text in enumerate(positives[:2], 1))
    impression = numbered or say(
        "{No acute cardiopulmonary abnormality|No acute disease|No active disease}."
    )
    return f"INDICATION: {say(INDICATION)}\n\nFINDINGS: {body}\n\nIMPRESSION: {impression}"
