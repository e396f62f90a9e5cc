import textwrap

import pytest

from tests.pure.reading import labelled

PROSE = (
    "The heart is normal in size. There is no evidence of focal airspace consolidation, pleural "
    "effusion or pneumothorax. No displaced rib fracture is seen. The previously described left "
    "lower lobe opacity has resolved."
)


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_prose_in_one_case_reads_alike_at_every_width(case):
    for width in range(30, 81):
        assert labelled(textwrap.fill(case(PROSE), width)) == labelled(PROSE), width


@pytest.mark.parametrize(
    "text",
    [
        "NO PLEURAL\nEFFUSION.",
        "NO EFFUSION\nOR PNEUMOTHORAX.",
        "NO LARGE\nEFFUSION.",
        "NO TENSION\nPNEUMOTHORAX.",
        "THE HEART IS NOT MARKEDLY\nENLARGED.",
        "THE EFFUSION\nHAS RESOLVED.",
        "There is no\n\npneumothorax.",
    ],
)
def test_a_negation_stays_with_its_finding(text):
    assert len(labelled(text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "NO PNEUMOTHORAX\nCARDIOMEGALY",
        "NO PNEUMOTHORAX\nSMALL LEFT EFFUSION.",
        "NO EFFUSION ON THE RIGHT\nLEFT PNEUMOTHORAX.",
        "LUNGS ARE CLEAR\nRIB FRACTURE",
        "No edema\n\nnodule",
        f"No edema\n{'_' * 70}\nNODULE",
    ],
)
def test_a_negation_does_not_reach_the_next_line_of_a_list(text):
    assert len(labelled(text)) == 2
