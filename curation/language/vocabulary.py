"""The English words that the suggester knows, by what each says when it stands in a sentence.

A sentence can be negative or neutral only if all of its words are here or in `cues`. Add a word to
PLAIN only if no sentence made of plain words and "normal" could report something with it.
"""

from curation.language.words import word_set

VERBS = word_set("is are was were has have appears appear remains remain persists shows measures")
PLURAL_VERBS = word_set("are were have")

_GRAMMAR = word_set(
    """the a an of in on at to for is are was were be been being has have had and or nor there this
    these that those it its they their them as by with within from since when which where both all
    each any also again now then still here throughout including includes include included about
    regarding concerning regard respect per so thus therefore such what we i can could would should
    will do does given allowing considering accounting due secondary because upon during after
    following before between via overall grossly essentially generally otherwise specifically
    particular particularly especially namely currently presently additionally furthermore moreover
    appears appear appearing appearance seems seem looks look seen noted note identified present
    demonstrated demonstrates demonstrate shows show showing shown reveals revealed visualized
    visible evident observed detected found appreciated depicted displayed imaged assessed evaluated
    assessable evaluable examined remains remain remaining remainder rest continue continues
    redemonstrated redemonstration persistent continued incidental incidentally whose causing
    exhibit exhibits properly appropriately adequately accordingly according configured shaped
    other respectively well consist consists addition described mentioned based s t m considered
    xxxx , : ; ( ) / ?"""
)
_BODY = word_set(
    """chest thorax thoracic hemithorax cage wall lung pulmonary parenchyma parenchymal field zone
    lobe lobar lingula lingular apex apical base basal basilar bibasilar bibasal biapical segment
    perihilar parahilar infrahilar suprahilar retrocardiac retrosternal paracardiac midlung
    interstitium airway airspace trachea tracheal carina bronchi bronchus bronchial bronchovascular
    pleura pleural pleuropulmonary pleuroparenchymal space surface recess angle sinus sinuses sulcus
    sulci costophrenic cardiophrenic costodiaphragmatic phrenicocostal phrenic costo cp fissure
    diaphragm diaphragmatic hemidiaphragm hemidiaphragmatic hemi dome cupola subdiaphragmatic
    heart cardiac cardio cardiomediastinal cardiopulmonary cardiothoracic cardiovascular ctr cti
    pericardial pericardium ventricle ventricular atrium atrial chamber mediastinum mediastinal
    paratracheal paraspinal paravertebral stripe hilum hila hili hilus hilar root aorta aortic arch
    knob knuckle button ascending descending great vessel vascular vasculature vascularity
    vascularization circulation pedicle artery arterial coronary vein venous trunk thymus thymic
    bone bony osseous osseus skeleton skeletal musculoskeletal osteoarticular rib costal spine
    spinal vertebra vertebral body column disc disk intervertebral cervical dorsal lumbar
    thoracolumbar midthoracic sternum sternal clavicle clavicular scapula humerus humeral shoulder
    girdle joint acromioclavicular glenohumeral soft tissue skin subcutaneous breast nipple axilla
    axillary neck thyroid abdomen abdominal bowel stomach gastric liver spleen pelvis knee hand hip
    foot ankle arm extremity quadrant intrathoracic extrathoracic extrapulmonary lymph
    left right bilateral bilaterally side sided upper middle mid lower superior inferior anterior
    posterior lateral medial central peripheral proximal distal posteriorly anteriorly laterally
    centrally adjacent surrounding overlying underlying regional
    size sized shape contour outline border margin silhouette configuration morphology caliber
    diameter dimension width height alignment position positioned located course structure region
    area portion part aspect volume pattern distribution mineralization aeration expansion
    inflation transparency translucency radiolucency ratio index limit range situs solitus
    femur femoral elbow forearm wrist sacrum sacroiliac pelvic lumbosacral prevertebral epiglottis
    larynx laryngeal esophagus esophageal junction head element cartilage chondral costochondral
    supraclavicular subglottic kidney renal chin cardia lv
    bronchopulmonary main section envelope intercostal
    dorsally ventrally cranially caudally supradiaphragmatic
    architecture texture anatomy interface
    profile framework transverse system organ"""
)
_EXAM = word_set(
    """pa ap frontal posteroanterior anteroposterior oblique lordotic decubitus standing sitting
    lying semi mobile single two three one x ray radiographic radiographically radiological
    radiologic radiography imaging scan mri contrast series dedicated routine standard digital plain
    technical technically quality exposure penetration adequate good effort positioning projectional
    prior previous last earlier recent old yesterday today day week month year hour time
    date dated am pm interval current status finding impression conclusion result summary comment
    available performed taken acquired made done provided reviewed review requested needed indicated
    warranted required helpful useful further additional repeat clinical clinically assessment
    history patient age man woman male female adult child habitus cough fever pain dyspnea symptom
    preoperative external factor difference motion overlap overlapping artifactual summation
    characterization characterize evaluate confirm confirmation determine stability benefit desired
    require fluoroscopy iv intravenous noncontrast nonemergent therapy treatment tenderness
    notification documented receipt acknowledged called informed ordering referring department
    degraded magnified accentuates crowded marker shielded informative characterized document
    feasible exist establish correlated notify discordant believed redemonstration
    followed recently unless variant shortness breath v detail message sent radiographer
    description emergency urgent mode setting condition control data referral perform depth
    cassette pacs hospital ultrasound echocardiography detailed planned first positional seated
    mr mrs ms miss he she his her physician dr doctor radiologist you your see same th st nd rd
    january february march april june july august september october november december"""
)
PLAIN = _GRAMMAR | _BODY | _EXAM

# Of the exam these are harmless: "slightly rotated". Of anything else they describe a finding.
DEGREES = word_set(
    "mild mildly minimal minimally slight slightly moderate moderately somewhat very"
)

# These qualify a finding or a denial. Said of a structure, they may mean that something is wrong.
# Some are faults too, as "large" is.
DESCRIBING = DEGREES | word_set(
    """small smaller tiny trace subtle faint discrete discreet marked markedly severe severely gross
    extensive massive significant significantly substantial appreciable considerable relevant major
    minor notable obvious overt frank definite definitely definitive convincing conclusive clearly
    apparent specific nonspecific typical characteristic particular certain true real sizable
    more less most least than much many few several multiple numerous some only just too enough
    almost nearly near partly partially partial largely mostly mainly predominantly relatively
    completely complete entirely fully totally total incompletely barely hardly poorly poor little
    low high higher decreased decrease decreasing diminished reduced reduction narrow narrowed thin
    above below under beneath over beyond behind into along around across through toward towards
    against off out up down away far outside exceeds exceeding greater < > cm mm approximately
    previously formerly newly longer yet already cannot can't unable difficult either whether if
    persisting persists residual recurrent ongoing chronic remote healed known
    improved improving improvement better resolving resolution clearing healing regression
    focal focally diffuse diffusely local localized generalized scattered patchy confluent segmental
    subsegmental multifocal unilateral linear streaky band bandlike plate platelike discoid round
    rounded oval ill defined circumscribed dense coarse fine homogeneous inhomogeneous heterogeneous
    layering loculated tension dependent superimposed associated concomitant accompanying related
    alveolar interstitial subpleural intrapulmonary intraperitoneal peritoneal subphrenic intra
    evidence sign feature signal suggestive indicative indicate indicating represent representing
    reflect reflecting consistent compatible keeping likely attributable referable nature type
    character origin etiology cause account explain presence developing developed development
    evolving progress onset level line like projecting projects projected overlies lies tip ends
    terminates terminating measuring measures involving affecting containing support post
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    noncalcified nondisplaced indeterminate benign amount demonstration
    new acute large larger big increased increasing increase worse worsening irregular nodular
    hyperdense
    change process extremely densely obliquely oriented accessory fragment likewise ago back
    subcentimeter triangular metallic radiopaque radiodense suspicious indistinct artifactually
    immediately confluence superimposition stigmata sequela residua fat foci focus
    overlie vague bandlike strandy curvilinear tubular ovoid oblong lobulated spiculated
    punctate innumerable largest greatest asymmetrically peripherally medially inferiorly superiorly
    chronically considerably notably possibility potential probability uncertain unclear
    unknown atypical viral reactive passive compressive relative underneath couple another
    component degree extent background combination location top deep superficial short long
    indeterminant uncalcified relate relates placed placement inserted material
    progressive complicating retrohilar subcarinal epicardial epigastric
    formed accumulation extending distinguishable primarily correspond corresponding
    giant huge bulky subacute early late advanced mature solitary rt lt rul rml rll
    lul lll ruz rmz rlz luz lmz llz approx bilat hiatus situ insitu place widespread florid
    cavity hyper non flowing cortical wedge anterolateral posterolateral"""
)

# Things that are wrong, and so things that a negative sentence can deny.
_GENERAL_FAULTS = word_set(
    """acute active new change process pathology pathologic pathological alteration anomaly
    complication suspicious worrisome concerning remarkable noteworthy significance concern injury
    trauma traumatic posttraumatic sequela recurrence worse worsened worsening progression increased
    increase increasing large larger big bigger wide wider broad broadened excessive destruction
    destructive erosion aggressive blastic osteolytic irregular defect deviation deviated shifted
    displacement depression distortion compression obstruction malposition shadow focus foci spot
    air gas collection radiopaque radiodense foreign contusion aspiration inflammation inflammatory
    malignant neoplastic cancer tb tuberculous koch bulla bullous bleb cavitating node nodal
    ground glass miliary haze veiling blurring blurred indistinct obstructive abscess goiter
    nodularity streakiness radiodensity opaque transection dissection nodule granuloma hernia
    tension stenosis stenosed
    densification"""
)
# The words of the shipped ontologies' terms.
_FINDINGS = word_set(
    """abnormality abundant accentuated accentuation access acdf acetabulum adenopathy adhesion
    advancement advancing aerocolia aicd airless anchor aneurysm aneurysmal annuloplasty annulus
    aortoectasia aortosclerosis arteriosclerosis arteriosclerotic arthritic arthritis arthrodesis
    arthropathy arthroplasty arthrosis arthrotic artificial atelectasis atelectatic atheroma
    atheromasia atheromatosis atheromatous atherosclerosis atherosclerotic atriocaval avr ball
    barrel biatrial bihilar biological bioprosthesis bioprosthetic biventricular blood blunt
    blunted blunting bochdalek bovinum box brachiocephalic broadening broader broken
    bronchiectasis bronchiectatic bronchitic broncho bronchogram bronchopneumonia
    bronchopneumonic broviac bulging burst bypass cabg calcific calcification calcinosis calcium
    callus cannon cannonball cannula cap capping cardiomegaly cardiopericardial cardiostimulator
    cardioverter carotid cath catheter cava caval cavitary cavitated cavitation cavo cavoatrial
    ccf cell cement cementoplasty center cephalization cerclage chemoport chf chylothorax
    cicatricial cicatrization cied circulatory clip closure coad coarsened coarsening code coiled
    coin collapse collapsed colon colonic complex compressed condensation congested congestion
    congestive consolidated consolidating consolidation consolidative convex copd cor corevalve
    cpa crt cuff cuffing curvature curve cvc cvl cvp cystic ddd decompensation defibrillator
    deformity degenerate degenerated degeneration degenerative demineralization demineralized
    deviates deviating dextro dextroconvex dextrocurvature dextroscoliosis dialysis dilatation
    dilated dilation discopathy disease dish dislodged displacing distended distension distention
    disventilatory diversion djd dobbhoff dobhoff dolichoaorta drain drainage drawing dual
    dystelectasis dystelectatic dysventilation dysventilatory ectasia ectatic edema effaced
    effacement effect electronic elevated elevation elongated elongation emphysema emphysematous
    empyema endobronchial endoprosthesis endotracheal endplate engorged enhancement enlarged
    enlargement enteral enteric enters et ett eventrated eventration exaggerated exaggeration
    feeding fibro fibroatelectasis fibroatelectatic fibrobronchiectatic fibrocalcific
    fibrocavitary fibrolinear fibronodular fibroreticular fibrosclerosis fibrosclerotic fibrosed
    fibrosing fibrosis fibrothorax fibrotic fibrous filled filling fissural fixation flail flat
    flattened flattening fluidothorax formation fracture fractured fullness fusion fx ganz
    gaseous generator ghon gibbus globular granulomatous groshong hardware harrington haziness
    hazy hemiarthroplasty hemodialysis hemopneumothorax hemothorax hickman histoplasmoma
    honeycomb honeycombing horizontal hump hydropneumothorax hydrothorax hyperaerated
    hyperaeration hyperdistended hyperdistention hyperexpanded hyperexpansion hyperinflated
    hyperinflation hyperinsufflation hyperkyphosis hyperlucent hyperostosis hypertension icd ij
    ijv ild ileus implant implantable implantation implanted infection infectious infective
    infiltrate infiltration infiltrative infusaport inguinal innominate instrumentation
    intensified interlobar internal intestinal intramedullary introducer intubated intubation
    involvement jugular kerley kinked kinking kyphoplasty kyphoscoliosis kyphoscoliotic kyphosis
    kyphotic laminectomy leftward leg lengthened lesion lesser levo levoconvex levocurvature
    levoscoliosis lij lipping liquid looped loss lrti lumen lvf lymphadenopathy mainstem maker
    malplaced malpositioned marrow masslike mechanical mediport metalwork metastasis meteorism
    micra microatelectasis micronodule midfoot mineral misplaced mitral morgagni muscle mvr nail
    nasoenteric nasogastric nasojejunal needs neoplasm ng ngt nj obliterated obliterating
    obliteration obscuration obscured obscuring occupying og ogt omarthrosis opacification
    opacified orif orogastric orotracheal orthopedic osteoarthritic osteoarthritis osteoarthrosis
    osteochondrosis osteopenia osteopenic osteophyte osteophytic osteophytosis osteoporosis
    osteoporotic osteosynthesis overexpanded overexpansion overinflated overinflation overload
    pace pacemaker pacer pachypleuritis pacing past peel peribronchial peribronchovascular
    permacath permcath pic picc pigtail plana plaque plating pleuropneumonia pleurx plump
    pneumomediastinum pneumonia pneumonic pneumopericardium pneumoperitoneum pneumothorax pnx
    port portacath poststernotomy powerport ppm pre primary probe procedure prominence prominent
    pronounced prosthesis prosthetic protruding ptx pulse pushed pyopneumothorax quantity quinton
    raised rarefaction rarefied redistribution reinforced reinforcement relaxation repair
    replaced replacement repositioned repositioning resynchronization reticular reticulation
    reticulo reticulonodular retracted retracting retraction riding rightward rij rind rod
    rotator rotoscoliosis roundish ryle scar scarred scarring sclerosed sclerosis sclerotic
    scoliosis scoliotic screw septal set shaded shading shadowing shaldon shallowing sheath
    sinuous site spn spondylarthrosis spondyloarthritic spondyloarthrosis spondylodesis
    spondylophyte spondylosis spondylotic spur spurring stabilization staple stasis stem
    stimulating stimulator stitches strand streak stromal subclavian subpulmonary subpulmonic
    suprapatellar surgery surgical suture svc swan syndrome tavi tavr tendinitis tendinopathy
    tendinosis tendon tendonitis tesio thick thickened thickening thoracostomy tivad tortuosity
    tortuous torturous trabecular tracheostomy tracheotomy track tracking tract tram
    transcatheter transcutaneous transplant transplantation transplanted trapping tricuspid
    triple tube tuberculoma tumor tumoral twisted umbilical uncoiled uncoiling unfolded unfolding
    unrolled unrolling unwinding unwound uvc valve valvular valvuloplasty vas vascath veiled vena
    ventral vertebroplasty walled wedged wedging widened widening wiring"""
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
