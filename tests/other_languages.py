"""Synthetic sentences in Spanish and German, with their tags. Both are model-written."""

from curation.language.decisions import Decision
from curation.suggestions.sources.interface import Tagged

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# A tag and its sentences on each line. Those after the | are for testing, and are never taught.
SPANISH = """
cardiomegaly: Cardiomegalia. Cardiomegalia moderada. Silueta cardíaca aumentada de tamaño. Índice cardiotorácico aumentado. Corazón agrandado. Persiste la cardiomegalia. Aumento del tamaño del corazón. | Cardiomegalia leve. Silueta cardíaca agrandada. El corazón está aumentado de tamaño. Marcada cardiomegalia global.
pleural-effusion: Derrame pleural derecho. Pequeño derrame pleural izquierdo. Derrame pleural bilateral. Líquido en el espacio pleural. Persiste el derrame izquierdo. Se observa derrame pleural moderado. Abundante líquido pleural derecho. | Derrames pleurales bilaterales. Mínimo derrame derecho. Se observa líquido pleural izquierdo. Derrame pleural de gran cuantía.
pneumothorax: Neumotórax derecho. Pequeño neumotórax apical. Neumotórax a tensión. Se observa neumotórax izquierdo. Aire en la cavidad pleural. Persiste el neumotórax. | Neumotórax apical izquierdo. Gran neumotórax derecho. Mínimo neumotórax residual.
nodule: Nódulo en el lóbulo superior derecho. Nódulo pulmonar de 8 mm. Múltiples nódulos pulmonares. Imagen nodular en la base izquierda. Se observa un nódulo solitario. Pequeña opacidad nodular. | Nódulo de 12 mm en el lóbulo medio. Nódulos bilaterales. Opacidad nodular en el vértice derecho.
negative: No hay derrame pleural. Sin derrame pleural. No se observa neumotórax. Sin neumotórax ni derrame. No hay cardiomegalia. Silueta cardíaca de tamaño normal. Corazón normal. No se observan nódulos. Sin nódulos pulmonares. Pulmones sin alteraciones. Campos pulmonares limpios. Senos costofrénicos libres. Mediastino normal. Índice cardiotorácico normal. No se identifica consolidación. Estructuras óseas sin alteraciones. | No se observa derrame pleural. No hay neumotórax. Sin cardiomegalia. El corazón es de tamaño normal. No se identifican nódulos. Mediastino sin alteraciones. Pulmones limpios. Sin derrame ni nódulos.
"""
GERMAN = """
cardiomegaly: Kardiomegalie. Deutliche Kardiomegalie. Herz vergrößert. Das Herz ist verbreitert. Linksbetont vergrößertes Herz. Verbreiterte Herzsilhouette. Herzvergrößerung. | Mäßige Kardiomegalie. Herz deutlich vergrößert. Global verbreitertes Herz. Vergrößerte Herzsilhouette.
pleural-effusion: Pleuraerguss rechts. Kleiner Pleuraerguss links. Pleuraergüsse beidseits. Erguss links basal. Auslaufender Erguss rechts. Flüssigkeit im Pleuraspalt. Geringer Randwinkelerguss. | Großer Pleuraerguss links. Winkelerguss rechts. Beidseits auslaufende Pleuraergüsse. Geringer Erguss rechts.
pneumothorax: Pneumothorax rechts. Schmaler apikaler Pneumothorax. Spannungspneumothorax links. Nachweis eines Pneumothorax. Luft im Pleuraspalt. Mantelpneumothorax rechts. | Pneumothorax links apikal. Kleiner Spitzenpneumothorax. Ausgedehnter Pneumothorax rechts.
nodule: Rundherd im rechten Oberlappen. Lungenrundherd von 8 mm. Multiple Rundherde. Noduläre Verdichtung links basal. Solitärer Rundherd. Kleiner Knoten im Unterlappen. | Rundherd von 12 mm im Mittellappen. Lungenrundherde beidseits. Noduläre Verdichtung rechts apikal.
negative: Kein Pleuraerguss. Keine Ergüsse. Kein Pneumothorax. Kein Nachweis eines Pneumothorax. Keine Kardiomegalie. Herz normal groß. Herz nicht vergrößert. Keine Rundherde. Kein suspekter Rundherd. Lunge unauffällig. Lungen frei belüftet. Randwinkel frei. Mediastinum nicht verbreitert. Normale Herzsilhouette. Kein Infiltrat. Knöcherner Thorax unauffällig. | Kein Erguss. Kein Erguss und kein Pneumothorax. Herz nicht verbreitert. Das Herz ist normal groß. Kein Nachweis von Rundherden. Mediastinum unauffällig. Lungen frei. Keine Pleuraergüsse.
"""


def taught_and_tested(language):
    parts = [], []
    for line in language.strip().splitlines():
        tag, _, sentences = line.partition(": ")
        if tag == "negative":
            decision = Decision(tag, {})
        else:
            decision = Decision("positive", {tag: "present"})
        for part, texts in zip(parts, sentences.split("|"), strict=True):
            part += [Tagged(f"{text.strip()}.", decision) for text in texts.split(".")[:-1]]
    return parts
