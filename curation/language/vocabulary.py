"""The English words that the suggester knows, by what each says when it stands in a sentence.

A sentence can be negative or neutral only if all of its words are here or in `cues`. Add a word to
PLAIN only if no sentence made of plain words and "normal" could report something with it.
"""

from curation.language.words import word_set

VERBS = word_set("is are was were has have appears appear remains remain persists shows measures")
PLURAL_VERBS = word_set("are were have")

# Words that join, and verbs of seeing.
_GRAMMAR = word_set(
    """( ) , / : ; ? a about according accordingly accounting addition additionally adequately
    after again all allowing also an and any appear appearance appearing appears appreciated
    appropriately are as assessable assessed at based be because been before being between both
    by can causing concerning configured considered considering consist consists continue
    continued continues could currently demonstrate demonstrated demonstrates depicted described
    detected displayed do does due during each especially essentially evaluable evaluated
    evident examined exhibit exhibits following for found from furthermore generally given
    grossly had has have here i identified imaged in incidental incidentally include included
    includes including is it its look looks m mentioned moreover namely nor note noted now
    observed of on or other otherwise overall particular particularly per persistent present
    presently properly redemonstrated redemonstration regard regarding remain remainder
    remaining remains respect respectively rest revealed reveals s secondary seem seems seen
    shaped should show showing shown shows since so specifically still such t that the their
    them then there therefore these they this those throughout thus to upon via visible
    visualized was we well were what when where which whose will with within would xxxx"""
)
# Structures, places, and what about them can be normal.
_BODY = word_set(
    """abdomen abdominal acromioclavicular adjacent aeration airspace airway alignment anatomy
    angle ankle anterior anteriorly aorta aortic apex apical arch architecture area arm arterial
    artery ascending aspect atrial atrium axilla axillary basal base basilar biapical bibasal
    bibasilar bilateral bilaterally body bone bony border bowel breast bronchi bronchial
    bronchopulmonary bronchovascular bronchus button cage caliber cardia cardiac cardio
    cardiomediastinal cardiophrenic cardiopulmonary cardiothoracic cardiovascular carina
    cartilage caudally central centrally cervical chamber chest chin chondral circulation
    clavicle clavicular column configuration contour coronary costal costo costochondral
    costodiaphragmatic costophrenic course cp cranially cti ctr cupola descending diameter
    diaphragm diaphragmatic dimension disc disk distal distribution dome dorsal dorsally elbow
    element envelope epiglottis esophageal esophagus expansion extrapulmonary extrathoracic
    extremity femoral femur field fissure foot forearm forefoot framework gastric girdle
    glenohumeral great hand head heart height hemi hemidiaphragm hemidiaphragmatic hemithorax
    hila hilar hili hilum hilus hindfoot hip humeral humerus index inferior inflation infrahilar
    intercostal interface interstitium intervertebral intrathoracic joint junction kidney knee
    knob knuckle laryngeal larynx lateral laterally left limit lingula lingular liver lobar lobe
    located lower lumbar lumbosacral lung lv lymph main margin medial mediastinal mediastinum
    mid middle midfoot midlung midthoracic mineralization morphology musculoskeletal neck nipple
    organ osseous osseus osteoarticular outline overlying paracardiac parahilar paraspinal
    paratracheal paravertebral parenchyma parenchymal part pattern pedicle pelvic pelvis
    pericardial pericardium perihilar peripheral phrenic phrenicocostal pleura pleural
    pleuroparenchymal pleuropulmonary portion position positioned posterior posteriorly
    prevertebral profile proximal pulmonary quadrant radiolucency range ratio recess region
    regional renal retrocardiac retrosternal rib right root sacroiliac sacrum scapula section
    segment shape shoulder side sided silhouette sinus sinuses situs size sized skeletal
    skeleton skin soft solitus space spinal spine spleen sternal sternum stomach stripe
    structure subcutaneous subdiaphragmatic subglottic sulcal sulci sulcus superior
    supraclavicular supradiaphragmatic suprahilar surface surrounding system texture thoracic
    thoracolumbar thorax thymic thymus thyroid tissue trachea tracheal translucency transparency
    transverse trunk underlying upper vascular vascularity vascularization vasculature vein
    venous ventrally ventricle ventricular vertebra vertebral vessel volume wall width wrist
    zone"""
)
# The exam, the patient, times and people.
_EXAM = word_set(
    """accentuates acknowledged acquired additional adequate adult age am anteroposterior ap
    april artifactual assessment august available believed benefit breath called cassette
    characterization characterize characterized child clinical clinically comment conclusion
    condition confirm confirmation contrast control correlated cough crowded current data date
    dated day december decubitus dedicated degraded department depth description desired detail
    detailed determine difference digital discordant doctor document documented done dr dyspnea
    earlier echocardiography effort emergency establish evaluate exist exposure external factor
    feasible february female fever finding first fluoroscopy followed frontal further good
    habitus he helpful her his history hospital hour imaging impression indicated informative
    informed interval intravenous iv january july june last lordotic lying made magnified male
    man march marker message miss mobile mode month motion mr mri mrs ms nd needed noncontrast
    nonemergent notification notify november oblique october old one ordering overlap
    overlapping pa pacs pain patient penetration perform performed physician plain planned pm
    positional positioning posteroanterior preoperative previous prior projectional provided
    quality radiographer radiographic radiographically radiography radiologic radiological
    radiologist ray rd receipt recent recently redemonstration referral referring repeat
    requested require required result review reviewed routine same scan seated see semi sent
    september series setting she shielded shortness single sitting st stability standard
    standing status summary summation symptom taken technical technically tenderness th therapy
    three time today treatment two ultrasound unless urgent useful v variant warranted week
    woman x year yesterday you your"""
)
PLAIN = _GRAMMAR | _BODY | _EXAM

# Of the exam these are harmless: "slightly rotated". Of anything else they describe a finding.
DEGREES = word_set(
    "mild mildly minimal minimally slight slightly moderate moderately somewhat very extremely"
)

# These qualify a finding or a denial. Said of a structure, they may mean that something is wrong.
# Some are faults too, as "large" is.
DESCRIBING = DEGREES | word_set(
    """< > above accentuated accessory accompanying account accumulation across acute advanced
    affecting against ago almost along already alveolar amount annular another anterolateral
    anticipated aorticopulmonary apparent appreciable approx approximately around artifactually
    associated asymmetrically atherosclerotic attenuation attributable atypical away back
    background band bandlike barely behind below beneath benign better beyond big bilat bulky
    calcific can't cannot cause cavity certain change character characteristic chronic
    chronically circumscribed clearing clearly cm coarse combination compatible complete
    completely complicating component compressive conclusive concomitant confluence confluent
    considerable considerably consistent contain containing convincing correspond corresponding
    cortical couple crosses curvilinear dating decrease decreased decreasing deep defined
    definite definitely definitive degree demonstration dense densely dependent developed
    developing development difficult diffuse diffusely diminished discoid discreet discrete
    distinguishable down early eighth either eleventh ends enough entirely epicardial epigastric
    etiology evidence evolving exact exaggerated exceeding exceeds explain extending extensive
    extent faint far fat feature few fifth fine first florid flowing focal focally foci focus
    formed formerly fourth fragment frank fully generalized giant glenoid greater greatest gross
    hardly healed healing hepatic heterogeneous hiatus high higher homogeneous huge hyper
    hyperdense if ill immediately improved improvement improving incompletely increase increased
    increasing indeterminant indeterminate indicate indicating indicative indistinct inferiorly
    infracarinal inhomogeneous injury innumerable inserted insitu interstitial into intra
    intraperitoneal intrapulmonary involving irregular just keeping known large largely larger
    largest late layering least leftward less level lies like likely likewise line linear little
    lll llz lmz lobulated local localize localized location loculated long longer low lt lul luz
    mainly major many margination marked markedly massive material mature measures measuring
    medially metallic minor mitral mm more most mostly much multifocal multiple narrow narrowed
    nature near nearly new newly ninth nodal node nodular non noncalcified nondisplaced
    nonspecific notable notably numerous obliquely oblong obscure obscures obvious off ongoing
    only onset oriented origin out outside oval over overlie overlies overt ovoid pad
    paraesophageal partial partially particular partly passive patchy peripherally peritoneal
    persisting persists place placed placement plate platelike poor poorly possibility post
    posterolateral posttraumatic potential predominantly presence previously primarily
    probability process progress progressive projected projecting projects punctate radiodense
    radiopaque reactive real recurrent reduced reduction referable reflect reflecting regression
    relate related relates relative relatively relevant remote represent representing residua
    residual resolution resolving retrohilar rightward rll rlz rml rmz round rounded rt rul ruz
    scattered second segmental sequela seventh several severe severely short sign signal
    significant significantly situ sixth sizable small smaller solitary some specific spiculated
    splenic stigmata strandy streaky subacute subcarinal subcentimeter subphrenic subpleural
    subsegmental substantial substernal subtle suggestive suggests superficial superimposed
    superimposition superiorly support suspicious tension tenth terminates terminating than thin
    third through tiny tip too top total totally toward towards trace traumatic triangular true
    tubular twelfth type typical umbilical unable uncalcified uncertain unclear under underneath
    unilateral unknown up ureteral vague viral wedge whether widespread worse worsening yet"""
)

# Things that are wrong, and so things that a negative sentence can deny.
_GENERAL_FAULTS = word_set(
    """abscess active acute aggressive air alteration anomaly aspiration big bigger blastic bleb
    blurred blurring broad broadened bulla bullous cancer cavitating change collection
    complication compression concern concerning contusion defect densification depression
    destruction destructive deviated deviation displacement dissection distortion erosion
    excessive foci focus foreign gas glass goiter granuloma ground haze hernia increase
    increased increasing indistinct inflammation inflammatory injury irregular koch large larger
    malignant malposition miliary neoplastic new nodal node nodularity nodule noteworthy
    obstruction obstructive opaque osteolytic pathologic pathological pathology posttraumatic
    process progression radiodense radiodensity radiopaque recurrence remarkable sequela shadow
    shifted significance spot stenosed stenosis streakiness suspicious tb tension transection
    trauma traumatic tuberculous veiling wide wider worrisome worse worsened worsening"""
)
# The words of the shipped ontologies' terms.
_FINDINGS = word_set(
    """abnormality abundant accentuation access acdf acetabulum adenopathy adhesion advancement
    advancing aerocolia aicd airless anchor aneurysm aneurysmal annuloplasty annulus aortoectasia
    aortosclerosis arteriosclerosis arteriosclerotic arthritic arthritis arthrodesis arthropathy
    arthroplasty arthrosis arthrotic artificial atelectasis atelectatic atheroma atheromasia
    atheromatosis atheromatous atherosclerosis atriocaval avr ball barrel biatrial bihilar
    biological bioprosthesis bioprosthetic biventricular blood blunt blunted blunting bochdalek
    bovinum box brachiocephalic broadening broader broken bronchiectasis bronchiectatic
    bronchitic broncho bronchogram bronchopneumonia bronchopneumonic broviac bulging burst bypass
    cabg calcification calcinosis calcium callus cannon cannonball cannula cap capping
    cardiomegaly cardiopericardial cardiostimulator cardioverter carotid cath catheter cava caval
    cavitary cavitated cavitation cavo cavoatrial ccf cell cement cementoplasty center
    cephalization cerclage chemoport chf chylothorax cicatricial cicatrization cied circulatory
    clip closure coad coarsened coarsening code coiled coin collapse collapsed colon colonic
    complex compressed condensation congested congestion congestive consolidated consolidating
    consolidation consolidative convex copd cor corevalve cpa crt cuff cuffing curvature curve
    cvc cvl cvp cystic ddd decompensation defibrillator deformity degenerate degenerated
    degeneration degenerative demineralization demineralized deviates deviating dextro
    dextroconvex dextrocurvature dextroscoliosis dialysis dilatation dilated dilation discopathy
    disease dish dislodged displacing distended distension distention disventilatory diversion
    djd dobbhoff dobhoff dolichoaorta drain drainage drawing dual dystelectasis dystelectatic
    dysventilation dysventilatory ectasia ectatic edema effaced effacement effect electronic
    elevated elevation elongated elongation emphysema emphysematous empyema endobronchial
    endoprosthesis endotracheal endplate engorged enhancement enlarged enlargement enteral
    enteric enters et ett eventrated eventration exaggeration feeding fibro fibroatelectasis
    fibroatelectatic fibrobronchiectatic fibrocalcific fibrocavitary fibrolinear fibronodular
    fibroreticular fibrosclerosis fibrosclerotic fibrosed fibrosing fibrosis fibrothorax fibrotic
    fibrous filled filling fissural fixation flail flat flattened flattening fluidothorax
    formation fracture fractured fullness fusion fx ganz gaseous generator ghon gibbus globular
    granulomatous groshong hardware harrington haziness hazy hemiarthroplasty hemodialysis
    hemopneumothorax hemothorax hickman histoplasmoma honeycomb honeycombing horizontal hump
    hydropneumothorax hydrothorax hyperaerated hyperaeration hyperdistended hyperdistention
    hyperexpanded hyperexpansion hyperinflated hyperinflation hyperinsufflation hyperkyphosis
    hyperlucent hyperostosis hypertension icd ij ijv ild ileus implant implantable implantation
    implanted infection infectious infective infiltrate infiltration infiltrative infusaport
    inguinal innominate instrumentation intensified interlobar internal intestinal intramedullary
    introducer intubated intubation involvement jugular kerley kinked kinking kyphoplasty
    kyphoscoliosis kyphoscoliotic kyphosis kyphotic laminectomy leg lengthened lesion lesser levo
    levoconvex levocurvature levoscoliosis lij lipping liquid looped loss lrti lumen lvf
    lymphadenopathy mainstem maker malplaced malpositioned marrow masslike mechanical mediport
    metalwork metastasis meteorism micra microatelectasis micronodule mineral misplaced morgagni
    muscle mvr nail nasoenteric nasogastric nasojejunal needs neoplasm ng ngt nj obliterated
    obliterating obliteration obscuration obscured obscuring occupying og ogt omarthrosis
    opacification opacified orif orogastric orotracheal orthopedic osteoarthritic osteoarthritis
    osteoarthrosis osteochondrosis osteopenia osteopenic osteophyte osteophytic osteophytosis
    osteoporosis osteoporotic osteosynthesis overexpanded overexpansion overinflated
    overinflation overload pace pacemaker pacer pachypleuritis pacing past peel peribronchial
    peribronchovascular permacath permcath pic picc pigtail plana plaque plating pleuropneumonia
    pleurx plump pneumomediastinum pneumonia pneumonic pneumopericardium pneumoperitoneum
    pneumothorax pnx port portacath poststernotomy powerport ppm pre primary probe procedure
    prominence prominent pronounced prosthesis prosthetic protruding ptx pulse pushed
    pyopneumothorax quantity quinton raised rarefaction rarefied redistribution reinforced
    reinforcement relaxation repair replaced replacement repositioned repositioning
    resynchronization reticular reticulation reticulo reticulonodular retracted retracting
    retraction riding rij rind rod rotator rotoscoliosis roundish ryle scar scarred scarring
    sclerosed sclerosis sclerotic scoliosis scoliotic screw septal set shaded shading shadowing
    shaldon shallowing sheath sinuous site spn spondylarthrosis spondyloarthritic
    spondyloarthrosis spondylodesis spondylophyte spondylosis spondylotic spur spurring
    stabilization staple stasis stem stimulating stimulator stitches strand streak stromal
    subclavian subpulmonary subpulmonic suprapatellar surgery surgical suture svc swan syndrome
    tavi tavr tendinitis tendinopathy tendinosis tendon tendonitis tesio thick thickened
    thickening thoracostomy tivad tortuosity tortuous torturous trabecular tracheostomy
    tracheotomy track tracking tract tram transcatheter transcutaneous transplant transplantation
    transplanted trapping tricuspid triple tube tuberculoma tumor tumoral twisted uncoiled
    uncoiling unfolded unfolding unrolled unrolling unwinding unwound uvc valve valvular
    valvuloplasty vas vascath veiled vena ventral vertebroplasty walled wedged wedging widened
    widening wiring"""
)
FAULTS = _GENERAL_FAULTS | _FINDINGS
# An unlisted word with one of these endings names a disease, so "no pneumatocele" is understood.
DISEASE_ENDINGS = ("itis", "osis", "oma", "pathy", "megaly", "ectasis", "ectasia", "cele", "thorax")
# "No comparison" and "not available" deny nothing bad, and are harmless all the same.
DENIABLE = FAULTS | word_set("finding comparison prior previous available contrast further xxxx")
# To deny one of these is to report something: "no aeration of the opacified lung".
WELCOME = word_set(
    """aeration expansion reexpansion reexpanded inflation ventilation improvement
    improved healing union visualization definition"""
)

# Words that never change which findings a sentence reports.
FILLER = word_set(
    """the a an of in on at to for is are was were be been has have and or there this these that
    it its as by with within appears appear appearing seen noted identified present demonstrated
    visualized visible evident again also overall grossly otherwise specifically bilaterally
    mild mildly minimal minimally slight slightly moderate moderately small left right bilateral
    sided stable unchanged remains xxxx , : ( ) /"""
)
# A phrase is the same phrase with or without these.
GLUE = word_set("the a an is are there of in on and left right , : ; ( )")
# These make the sentence speak of the one before it: "This is unchanged."
POINTING = word_set("this these that it they")
# A sentence of these words and "unchanged" speaks of the whole chest and says nothing of it.
WHOLE_CHEST = (FILLER - POINTING) | word_set(
    """chest thorax lungs exam examination study radiograph radiographic radiographically film x
    ray appearance findings since from compared comparison when prior previous last earlier
    yesterday today day interval cardiopulmonary status essentially relatively"""
)
