"""The grammar of radiology reports: phrases that negate, hedge, end a clause or say "normal".

Phrases use the notation of `terms`, where an empty choice (`a||b`, `a|`) makes a word optional.
Where cues overlap the longest wins, so "no change" is not "no".
"""

import enum
from typing import NamedTuple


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
    STILL = enum.auto()  # looks like a negation, and says that something is still there
    NOT_NORMAL = enum.auto()  # denies a normal state, and so reports something
    LITERAL = enum.auto()  # holds a cue's word in another sense, as "free air" does
    HARMLESS = enum.auto()  # holds an abnormal word in a normal sense, as "cardiac shadow" does
    NEW_CLAUSE = enum.auto()
    EXCEPT = enum.auto()  # starts a clause that takes back part of the one before
    NORMAL = enum.auto()
    ASIDE = enum.auto()  # about the exam, the patient or what to do next
    ABNORMAL = enum.auto()  # something is wrong, without saying which finding
    ANATOMY = enum.auto()


class CueAt(NamedTuple):
    cue: Cue
    start: int
    end: int


CLAUSE_OPENERS = {Cue.NEW_CLAUSE, Cue.EXCEPT}
DENIALS = {Cue.NO, Cue.NOT, Cue.GONE, Cue.REMOVED}
HEDGES = {Cue.MAYBE, Cue.IN_DOUBT, Cue.VERSUS}
ASIDES = {Cue.ASIDE, Cue.ELSEWHERE, Cue.IF, Cue.UNSEEABLE}

SEEN = (
    "seen|identified|visualized|visible|present|evident|appreciated|demonstrated|noted|apparent|"
    "observed|detected|found|shown|depicted|detectable|discernible|demonstrable|identifiable|"
    "appreciable|recognizable|evidenced|revealed|confirmed|determined|documented|redemonstrated"
)
_SEE = "show|demonstrate|reveal|suggest|represent|indicate|see|observe|identify|detect|find|present"
_WELL = "definitely|clearly|convincingly|currently|confidently|radiographically|reliably|"
_MUCH = (
    "significant|significantly|appreciable|appreciably|substantial|substantially|gross|definite|"
    "relevant|major|notable|obvious|material|"
)
_FULLY = "entirely|completely|definitely|definitively|totally|fully|reliably|safely|confidently|"
_CANNOT = "cannot|can't|can-not|could-not|not"
_EARLIER = "prior|previous|comparison|earlier|last|preceding"
_EXAM = "study|exam|examination|radiograph|film|x-ray|image|imaging|ct"
_SOUND = (
    "normal|normally|clear|intact|midline|central|centered|sharp|free|unremarkable|smooth|"
    "preserved|maintained|satisfactory|symmetric|symmetrical|aerated|expanded|inflated"
)
_LOW = "low|lower|decreased|diminished|reduced|small"
_SOMEWHAT = "mildly|slightly|somewhat|very|relatively|moderately|"

CUES = {
    Cue.NO: f"""no, no clear|clear-cut, without, without clear, w/o, negative for, free of|from,
        clear of, devoid of, absence of, neither, nor, lack of, resolution of, removal of,
        clearance of, clearing of, disappearance of, complete regression of, explantation of,
        no longer, nil, nothing, rather than, does|do|did not {_SEE}, doesn't|don't {_SEE},
        cannot see|identify|detect, do|does not appear to have,
        fail|fails|failed to show|demonstrate|reveal, not the| appearance of,
        not suggestive|typical|indicative of, not consistent|compatible|associated with,
        not accompanied by, unremarkable for, none of,

        sin, ausencia de, ohne, kein|keine|keinen|keiner|keinem, sans, pas|absence de|d, aucun,
        aucune, senza, assenza di, non si|sono|segni|evidenza|evidenti, sem, não, ausência de,
        geen, zonder, bez, brak, nie""",  # These last serve a site's rules in its own language.
    Cue.NOT: "not, non, never, isn't, aren't, doesn't, unlikely to",
    Cue.GONE: f"""not {_WELL} {SEEN}, no longer {_WELL} {SEEN}|in-place|in-situ,
        not been {SEEN}, isn't|aren't {SEEN}, cannot|can-not|could-not be {SEEN}, none {SEEN},
        is|are absent, ruled out, is|are|been|was|were excluded, can be excluded|ruled-out,
        is|are|considered|felt very| unlikely, has|have not recurred,

        nicht nachweisbar|abgrenzbar|erkennbar, ausgeschlossen, ausente, assente""",
    Cue.REMOVED: """resolved, removed, cleared, withdrawn, explanted, disappeared, removal,
        absent, pulled out, taken out, discontinued, completely|fully regressed|resorbed""",
    Cue.MAYBE: f"""possible, possibly, probable, probably, may, might, could, maybe, perhaps,
        questionable, questionably, question, query, equivocal, borderline, suspect, suspected,
        suspicious|concerning|worrisome|concern|suspicion for|of, suggest, suggesting,
        suggestive of, suggestion of, s/o, possibility of, presumed, presumably, differential,
        consideration, favor, favored, favoring, either, doubtful, dubious, ddx, d/d,
        {_CANNOT} {_FULLY} exclude|rule-out,
        difficult|hard|unable|impossible|not-possible to {_FULLY} exclude|rule-out,
        does|do not {_FULLY} exclude|rule-out, without {_FULLY} excluding|ruling-out,
        without being able to exclude|rule-out, correlate clinically| for,
        can|could be seen in|with, unclear|uncertain|not-clear|not-certain whether|if""",
    Cue.IN_DOUBT: f"""{_CANNOT} {_FULLY} be| {_FULLY} excluded|ruled-out|excludable,
        not been excluded|ruled-out, is|are|remains also| possible|suspected|questioned|suggested,
        is|are|remains a|another possibility|consideration, may|might|could also| be present,
        is|are difficult|hard to exclude, should|must|to be considered|excluded|ruled-out,
        is|are in the differential, is|are less likely,
        may|might|could have resolved|cleared|been-removed""",
    Cue.VERSUS: "versus, vs, and/or",
    Cue.ELSEWHERE: f"""history of, hx of, h/o, evaluate|evaluation|assess|assessment for,
        to exclude|rule-out|detect|identify, rule out, r/o, risk of|for,
        screening|workup|work-up|referred|referral for,
        more|less| sensitive|insensitive|sensitivity for|to|in, detection of,
        treated|treatment for, look|looking|monitor for, indication :, history :,
        may|might|can not demonstrate|show|detect|reveal, previous|prior episode of,
        {_EARLIER} chest| {_EXAM} showed|demonstrated|revealed|had, there was|were previously,
        previously there was|were""",
    Cue.IF: """if, if there is|are|remain, in case of, should there be, please assess|evaluate,
        referral|clinical data|information|diagnosis|question :, data on|from the| referral""",
    Cue.UNSEEABLE: """may|might not be demonstrated|visible|seen|detected|apparent|evident,
        may|can be radiographically| occult|missed, in history|anamnesis""",
    Cue.UNCHANGED: f"""no|without {_MUCH} interval| change, not {_MUCH} changed, unchanged,
        stable, similar, as before, no {_MUCH} interval| difference, unaltered, static""",
    Cue.STILL: f"""no|without {_MUCH} interval| increase|decrease|improvement|worsening|progression,
        no|without {_MUCH} interval| growth|resolution|regression|reduction|clearing|clearance,
        not {_MUCH} improved|decreased|worsened|progressed|regressed, not well,
        partial|incomplete|near|nearly|almost|slight|some|minimal|further|continued|gradual|slow
        complete|total| interval| resolution|clearing|clearance of|,
        not {_WELL} {SEEN} previously|before, not previously {SEEN},
        not {SEEN} on|in|at the| {_EARLIER}|lateral|frontal, surgically|congenitally absent,
        no air is-seen| in|within the| right|left| lung,
        no better|smaller|less|worse, no larger|bigger than,
        no air|gas in|within the stomach|bowel,
        lack|absence|failure of complete| resolution|clearing|improvement of|""",
    Cue.NOT_NORMAL: f"""not|no-longer|never|isn't|aren't
        in|in-the|within|entirely|completely|fully|quite|as| {_SOUND},
        should|would be normal|clear|intact|midline,
        was|were normal|clear before|on-the-prior|on-the-previous|on-prior""",
    Cue.LITERAL: """not only, clear evidence|sign, midline shift|sternotomy|incision,
        non displaced|calcified|specific|acute|united|union|tunneled|rib|homogeneous|uniform,
        free air|gas|fluid|flowing|effusion|intraperitoneal|subdiaphragmatic|abdominal|intra,
        free subphrenic|peritoneal, free pleural fluid|effusion|air""",
    Cue.HARMLESS: """non emergent|urgent|contrast, to resolution,
        ensure|document|confirm|until|assess complete| resolution|clearing of|,
        cardiac|heart|mediastinal|cardiomediastinal|hilar|aortic|breast|tissue|vascular shadow,
        central|middle shadow, positional|positioning|patient asymmetry,
        asymmetry of patient| positioning, bone|bony|osseous density,
        lung|pulmonary|vascular|bronchovascular|interstitial marking, monitoring device,
        air space, crowded marking, engorgement appear|is|are within, hypoventilatory change,
        pleural cavity, gas pattern, gastric|stomach air|gas| bubble, air column""",
    Cue.NEW_CLAUSE: """;, but, however, although, though, whereas, while, despite, otherwise,
        and yet, besides|apart-from|aside-from|other-than that|this,
        there is|are|has|have|was|were|remain|appear|may|could""",
    Cue.EXCEPT: """except, excepting, aside|apart from, other than, besides, save|but for, barring,
        with the exception of""",
    Cue.NORMAL: """normal, normally, unremarkable, clear, intact, negative, none, midline,
        sharp,
        well expanded|aerated|inflated|defined|maintained|preserved|aligned|ventilated|delineated,
        well outlined|demarcated|centered|visualized|pneumatized, sharply defined|outlined,
        expanded, inflated, aerated, nonobstructive, maintained, preserved, satisfactory,
        appropriate, wnl, nad, physiologic, physiological, anatomic, free, regular, normality,
        age appropriate, inconspicuous, smooth, symmetric, symmetrical, patent, centered,
        is|are|appear|remain|trachea central, centrally placed|located|positioned,
        near|near-the|at-the|slightly| upper|top|high limit|range| of| normal, relatively clear,
        not remarkable, stomach is|are left sided, as expected, usual""",
    Cue.ASIDE: f"""comparison, compared, view, image, radiograph, film, examination, exam,
        study, x ray, cxr, projection, technique, portable, bedside, supine, erect, upright,
        obtained, submitted, recommend, recommended, recommendation, advised, advise, suggested,
        consider, follow up, followup, correlate, correlation, discussed, notified,
        communicated, telephone, dictated, signed, thank, year old, ct, limited, suboptimal,
        rotated, rotation, please, kindly, report, evaluation, hypoinflated, hypoinflation,
        hypoventilation, hypoventilatory, hypoventilated, underinflated, inspiration,
        inspiratory, expiration, expiratory, crowding,
        epicardial|pericardial|mediastinal fat pad|, contrast enhanced, imaging, scan,
        technical, motion, habitus, helpful, useful, warranted, is|be indicated, notification,
        outside prior|previous| film|study|exam, nipple silhouette|marker, under inflated,
        skinfold, shielded, artifact, nipple shadow|ring|piercing, skin fold, fat pad, obese,
        {_LOW} lung volume, low volume, lung volume is|are|remain| {_SOMEWHAT} {_LOW},
        focal|point tenderness, poor|shallow|incomplete|reduced inspiration|inspiratory,
        exhalation, ecg|ekg|monitor|monitoring lead|electrode|wire""",
    Cue.ABNORMAL: """opacity, opacification, opacified, density, lesion, abnormal, abnormality,
        deformity, enlarged, enlargement, widened, widening, prominent, prominence, thickening,
        thickened, elevated, elevation, calcification, calcified, fluid, lucency, lucent,
        cavitary, cavitation, cyst, cystic, adenopathy, lymphadenopathy, disease, dilated,
        dilatation, dilation, shadowing, haziness, hazy, fullness, obscured, obscuration,
        obscuring, displaced, dislocation, subluxation, sclerotic, sclerosis, lytic, metastasis,
        metastatic, malignancy, neoplasm, tumor, carcinoma, infection, infectious, tuberculosis,
        bronchiectasis, pneumomediastinum, pneumoperitoneum, free air, emphysema, foreign body,
        device, catheter, hardware, stent, postsurgical, postoperative, surgery, resection,
        swelling, irregularity, asymmetry, asymmetric, shift, loss, marking, congestion,
        hypertension, effusion, collapse, fracture, mass, right sided| aortic arch,
        right sided heart|aorta|stomach|cardiac, left sided liver,
        heart|cardiac-apex|aorta|stomach on the right, single|one lung,
        remaining left|right lung, expanded mediastinum|hilum|rib,
        stomach|rib|mediastinum is| expanded|inflated, right|left of the| midline,
        from|across the| midline""",
    Cue.ANATOMY: """heart, cardiac, cardiomediastinal, mediastinum, mediastinal, aorta, aortic,
        lung, hilum, hila, hili, hilar, artery, vasculature, vascularity, vessel, vein, trachea,
        thyroid, diaphragm, hemidiaphragm, pleura, pleural, rib, spine, clavicle, shoulder, bone,
        osseous, soft tissue, lymph, node, liver, spleen, stomach, bowel, breast, granuloma, nodule,
        mass, opacity, density, marking, fissure, hernia, fat, effusion, costophrenic, humerus,
        scapula, sternum, bronchovascular""",
}
