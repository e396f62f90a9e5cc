"""CheXpert's 14 columns, in its order, with the keys of the shipped findings that count as each."""

COLUMNS: dict[str, tuple[str, ...]] = {
    "No Finding": (),
    "Enlarged Cardiomediastinum": ("mediastinal-widening",),
    "Cardiomegaly": ("cardiomegaly",),
    "Lung Opacity": ("lung-opacity", "infiltration", "interstitial-markings"),
    "Lung Lesion": ("nodule", "mass", "cavity"),
    "Edema": ("pulmonary-edema", "edema"),
    "Consolidation": ("consolidation",),
    "Pneumonia": ("pneumonia",),
    "Atelectasis": ("atelectasis",),
    "Pneumothorax": ("pneumothorax",),
    "Pleural Effusion": ("pleural-effusion", "effusion"),
    "Pleural Other": ("pleural-thickening", "thickening-of-fissure"),
    "Fracture": ("fracture", "rib-fracture", "vertebral-height-loss"),
    "Support Devices": (
        "tube",
        "endotracheal-tube",
        "enteric-tube",
        "chest-drain",
        "central-line",
        "malpositioned-line-or-tube",
        "cardiac-pacer",
        "artificial-valve",
    ),
}
