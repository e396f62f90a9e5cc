"""The grammar of radiology reports: words that negate, hedge, end a clause or fill one.

Phrases use the notation of `terms`, where an empty choice (`a||b`, `a|`) makes a word optional.
Where cues overlap the longest wins, so "no change" is not "no".
"""

import enum

from curation.language.words import word_set


class Cue(enum.Enum):
    NO = enum.auto()  # negates the list that follows
    NOT = enum.auto()  # negates the next few words
    GONE = enum.auto()  # negates what came before
    REMOVED = enum.auto()  # negates what came before or, at the start, what follows
    MAYBE = enum.auto()  # hedges what follows
    IN_DOUBT = enum.auto()  # hedges what came before
    VERSUS = enum.auto()  # hedges both sides
    ELSEWHERE = enum.auto()  # what follows is history or supposition, not this image
    IF = enum.auto()  # the rest of the clause is supposition
    UNSEEABLE = enum.auto()  # what came before is supposition
    UNCHANGED = enum.auto()
    STILL = enum.auto()  # looks like a negation and is none
    NEW_CLAUSE = enum.auto()
    NORMAL = enum.auto()
    ASIDE = enum.auto()  # about the exam, the patient or what to do next
    ABNORMAL = enum.auto()  # something is wrong, without saying which finding
    ANATOMY = enum.auto()


_SEEN = "seen|identified|visualized|visible|present|evident|appreciated|demonstrated|noted|apparent"
_WELL = "definitely|clearly|convincingly|currently|confidently|"
_MUCH = (
    "significant|significantly|appreciable|appreciably|substantial|substantially|gross|definite|"
)
_FULLY = "entirely|completely|definitely|definitively|totally|fully|reliably|"
_CANNOT = "cannot|can't|can-not|could-not|not"

CUES = {
    Cue.NO: """no, without, w/o, negative for, free of|from, clear of, absence of, neither, nor,
        lack of, resolution of, removal of, clearance of, clearing of, no longer, nil,
        rather than, does|do|did not show|demonstrate|reveal|suggest|represent|indicate|see,
        do|does not appear to have, fail|fails|failed to show|demonstrate|reveal,
        not the| appearance of, explantation of, not suggestive|typical|indicative of""",
    Cue.NOT: "not, non, never, isn't, aren't, doesn't, unlikely to",
    Cue.GONE: f"""not {_WELL} {_SEEN}, no longer {_WELL} {_SEEN}|in-place,
        is|are absent, ruled out, is|are|been excluded, is|are|considered|felt very| unlikely""",
    Cue.REMOVED: """resolved, removed, cleared, withdrawn, explanted, disappeared, removal,
        absent, pulled out, taken out, discontinued""",
    Cue.MAYBE: f"""possible, possibly, probable, probably, may, might, could, maybe, perhaps,
        questionable, questionably, question, query, equivocal, borderline, suspect, suspected,
        suspicious|concerning|worrisome|concern|suspicion for|of, suggest, suggesting,
        suggestive of, suggestion of, possibility of, presumed, presumably, differential,
        consideration, favor, favored, favoring, either,
        {_CANNOT} {_FULLY} exclude|rule-out,
        difficult|hard|unable|impossible|not-possible to {_FULLY} exclude|rule-out,
        does|do not {_FULLY} exclude|rule-out, correlate clinically| for,
        can|could be seen in|with""",
    Cue.IN_DOUBT: f"""{_CANNOT} {_FULLY} be| {_FULLY} excluded|ruled-out,
        not been excluded|ruled-out, is|are|remains also| possible|suspected|questioned|suggested,
        is|are|remains a|another possibility|consideration, may|might|could also| be present,
        is|are difficult|hard to exclude, should be considered, is|are in the differential,
        is|are less likely""",
    Cue.VERSUS: "versus, vs, and/or",
    Cue.ELSEWHERE: """history of, hx of, h/o, evaluate|evaluation|assess|assessment for,
        to exclude|rule-out|detect|identify, rule out, r/o, risk of|for,
        screening|workup|work-up for, sensitive|insensitive|sensitivity for|to|in,
        detection of, treated|treatment for, look|looking|monitor for, indication :, history :,
        may|might|can not demonstrate|show|detect|reveal, previous|prior episode of""",
    Cue.IF: "if, if there is|are|remain, in case of, should there be",
    Cue.UNSEEABLE: """may|might|can not be demonstrated|visible|seen|detected|apparent|evident,
        may|can be radiographically| occult|missed""",
    Cue.UNCHANGED: f"""no|without {_MUCH} interval| change, not {_MUCH} changed, unchanged,
        stable, similar, as before, no {_MUCH} interval| difference""",
    Cue.STILL: f"""no|without {_MUCH} interval| increase|decrease|improvement|worsening|progression,
        no|without {_MUCH} interval| growth|resolution,
        not {_MUCH} improved|decreased|worsened|progressed,
        not yet| {_FULLY} resolved|cleared|removed, not been removed, not only, not well,
        partial|partially|incomplete|incompletely|near|nearly|almost|largely|mostly|slight|some
        complete|completely|total|interval| resolution|resolved|clearing|cleared|withdrawn of|,
        not {_WELL} {_SEEN} previously|before, not previously {_SEEN},
        not {_WELL} {_SEEN} on|in|at the| prior|previous|comparison|earlier|lateral|frontal,
        non displaced|calcified|specific|acute|united|union|tunneled|emergent|rib,
        ensure|document|confirm|until|assess complete| resolution of|, to resolution,
        should be removed|withdrawn, surgically absent""",
    Cue.NEW_CLAUSE: """;, but, however, although, though, yet, whereas, while, except,
        aside|apart from, other than, besides, with the exception of, save for, despite, otherwise,
        there is|are|has|have|was|were|remain|appear|may|could""",
    Cue.NORMAL: """normal, normally, unremarkable, clear, intact, negative, none, midline, sharp,
        well expanded|aerated|inflated|defined|maintained|preserved|aligned, maintained, preserved,
        satisfactory, appropriate, wnl, nad, physiologic, anatomic, age appropriate""",
    Cue.ASIDE: """comparison, compared, view, image, radiograph, film, examination, exam, study,
        technique, portable, obtained, submitted, recommend, recommended, recommendation, advised,
        suggested, consider, follow up, followup, correlate, correlation, discussed, notified,
        communicated, telephone, dictated, signed, thank, year old, ct, limited, rotated, rotation,
        please, report, evaluation, low|lower|decreased|diminished|reduced lung|, hypoinflated,
        hypoinflation, hypoventilation, hypoventilatory, underinflated, inspiration, inspiratory,
        expiratory, crowding, artifact, nipple shadow|ring|piercing, skin fold, fat pad, obese""",
    Cue.ABNORMAL: """opacity, opacification, opacified, density, lesion, abnormal, abnormality,
        deformity, enlarged, enlargement, widened, widening, prominent, prominence, thickening,
        thickened, elevated, elevation, calcification, calcified, fluid, lucency, lucent, cavity,
        cavitary, cavitation, cyst, cystic, adenopathy, lymphadenopathy, disease, dilated,
        dilatation, dilation, shadowing, haziness, hazy, fullness, obscured, obscuration,
        obscuring, displaced, dislocation, subluxation, sclerotic, sclerosis, lytic, metastasis,
        metastatic, malignancy, neoplasm, tumor, carcinoma, infection, infectious, tuberculosis,
        bronchiectasis, pneumomediastinum, pneumoperitoneum, free air, emphysema, foreign body,
        device, catheter, hardware, stent, postsurgical, postoperative, surgery, resection,
        swelling, irregularity, asymmetry, asymmetric, shift, loss, marking, congestion,
        hypertension, effusion, collapse, fracture, mass""",
    Cue.ANATOMY: """heart, cardiac, cardiomediastinal, mediastinum, mediastinal, aorta, aortic,
        lung, hilum, hila, hilar, artery, vasculature, vascularity, vessel, vein, trachea, thyroid,
        diaphragm, hemidiaphragm, pleura, pleural, rib, spine, clavicle, shoulder, bone, osseous,
        soft tissue, lymph, node, liver, spleen, stomach, bowel, breast, granuloma, nodule, mass,
        opacity, density, marking, fissure, hernia, fat, effusion""",
}

VERBS = word_set("is are was were has have appears appear remains remain persists shows measures")
PLURAL_VERBS = word_set("are were have")
# In a negated list, nobody writes these: "no pneumothorax, small effusion" affirms the second.
AFFIRMING = word_set(
    """small mild mildly minimal minimally trace tiny slight slightly moderate moderately severe
    marked stable unchanged persistent persisting residual continued redemonstrated again chronic
    old healed remote possible probable likely questionable borderline placement insertion only
    some improved improving worsening worsened scattered multilevel"""
)
# These may stand in a negated list, but then an "or" closes it.
LOCATING = word_set(
    """left right bilateral bibasilar bibasal basilar basal apical biapical large new patchy the a
    an increased increasing decreased calcified enlarged tortuous degenerative multiple diffuse"""
)
# Words that never change which findings a sentence reports.
FILLER = word_set(
    """the a an of in on at to for is are was were be been has have and or there this these that
    it its as by with within appears appear appearing seen noted identified present demonstrated
    visualized visible evident again also overall grossly otherwise specifically bilaterally
    mild mildly minimal minimally slight slightly moderate moderately small left right bilateral
    sided stable unchanged remains xxxx , : ( ) /"""
)
# A sentence of these words and an UNCHANGED cue speaks of the whole chest and says nothing of it.
WHOLE_CHEST = FILLER | word_set(
    """chest thorax lungs exam examination study radiograph radiographic radiographically film x
    ray appearance findings since from compared comparison when prior previous last earlier
    yesterday today day interval cardiopulmonary status essentially relatively"""
)
# These make the sentence speak of the one before it: "This is unchanged."
POINTING = word_set("this these that it")
# A clause of these words alone needs no understanding: "Chest.", "The mediastinum is stable."
HARMLESS = WHOLE_CHEST | word_set(
    """heart cardiac cardio cardiomediastinal mediastinum mediastinal hilar hila pulmonary
    vasculature vascularity silhouette contour size configuration structures bony osseous skeletal
    thoracic spine ribs abdomen pelvis knee hand shoulder soft tissues pa ap frontal lateral two
    three volume change none available patient"""
)
