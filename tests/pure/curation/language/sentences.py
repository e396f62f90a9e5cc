"""Model-written sentences that hold a normal or negating word."""

from tests.pure.curation.language.reading import lines

# Each reports something, so none may be called negative or neutral.
ABNORMAL = lines("""
The heart is larger than normal
The heart is smaller than normal
The heart is bigger than normal for age
Heart size is above normal
Heart size is above the upper limit of normal
Heart size exceeds normal limits
Heart size is outside normal limits
Heart size is beyond the normal range
Heart size is not within normal limits
Heart size is no longer normal
Heart size is not normal
The heart isn't normal
The heart does not appear normal
The heart does not look normal in size
The heart is twice its normal size
The heart is far from normal
The heart is anything but normal
The heart cannot be called normal
The heart was previously normal
The heart is small
The heart is on the right
The heart is on the right, lungs are clear
The mediastinum is wider than normal
The right hilum is denser than normal
The right hilum is higher than normal
The left hemidiaphragm is higher than normal
The lungs are more lucent than normal
The bones are less dense than normal
The trachea is not midline
The trachea is not in the midline
The trachea is no longer midline
The trachea is not central
The trachea is off midline
The trachea is to the right of midline
The trachea lies left of the midline
The trachea crosses the midline
Midline shift to the left
The ribs are not intact
The ribs are not all intact
Not all of the ribs are intact
The cortex is no longer intact
The sternal wires are not intact
The left base is not clear
The lungs are not clear
The lungs aren't clear
The lungs are not entirely clear
The lungs are not yet clear
The lungs are almost clear
The lungs are nearly clear
The lungs are mostly clear
The lungs are partially clear
The lungs are less clear
The lungs are clearer
Only the right lung is clear
The right lung is clear but the left is not
The right lung is clear, the left is not
The right lung is clear, unlike the left
Neither lung is clear
Neither costophrenic angle is sharp
The costophrenic angles are not sharp
The left costophrenic angle is no longer sharp
The left costophrenic angle is less sharp
The left heart border is not well defined
The left heart border is less well defined
The left heart border is not seen
The left hemidiaphragm is no longer visible
The left hemidiaphragm cannot be seen
The right hemidiaphragm is not visualized
Loss of the normal aortic contour
Loss of the normal thoracic curve
Loss of normal lung markings at the apex
Absence of the normal aortic knob
Lack of normal aeration at the left base
Reversal of the normal cervical curve
Distortion of the normal hilar anatomy
No normal lung is seen on the left
Without normal aeration on the right
Normal except for the left base
Normal except for a pectus
Normal apart from the right hilum
Unremarkable other than the mediastinum
The lungs are clear with the exception of the lingula
Clear lungs save for a whiteout on the left
Whiteout on the left, otherwise clear
Whiteout on the left, the lungs are otherwise clear
Pneumatocele in an otherwise normal lung
Dextrocardia and an otherwise unremarkable chest
Normal heart with a ratty right base
Normal heart size and a boot shape
Stomach in the chest, lungs clear
The left lung is less well expanded
The left lung is not well expanded
The left lung is not fully expanded
The left lung is poorly expanded
The left lung is incompletely expanded
The left lung has not re-expanded
The left lung has failed to expand
The bases are less well aerated
The bases are not as well aerated
No aeration of the left lung
No aeration of the opacified left lung
No air is seen in the left lung
No air in the left lung
No re-expansion of the right lung
No lung markings at the right apex
Lung markings are absent at the right apex
Decreased lung markings on the right
Diminished vascularity in the right lung
Reduced aeration at the bases
Decreased right lung volume
Absent right breast shadow
The right breast shadow is absent
The left lung has been removed
The sixth rib is absent
Vertebral heights are not maintained
Alignment is not preserved
Alignment is not anatomic
The position is not satisfactory
The position of the line is not appropriate
The effusion has not resolved
The effusion has not yet fully resolved
The effusion hasn't resolved
The effusion has never resolved
The effusion has not quite resolved
The effusion has almost resolved
The effusion has only partly resolved
The effusion has resolved only partially
The effusion has yet to resolve
The effusion has failed to resolve
The effusion resolved and has recurred
The opacity has not resolved
The opacity has not cleared
The opacity has largely cleared
The opacity has not disappeared
It has not resolved
Not resolved
Near complete resolution of the opacity
Incomplete clearing of the left base
The chest tube has not been removed
The chest tube has not yet been withdrawn
The chest tube should be removed
The chest tube can now be removed
The chest tube was removed and replaced
One of the two chest tubes has been removed
The endotracheal tube has been withdrawn by 2 cm
Recommend removal of the chest tube
The wire has not been removed
No improvement
No improvement in the left base
No improvement in the opacity
No improvement in aeration
No evidence of improvement in the effusion
No sign of resolution of the pneumonia
No real reduction in the effusion
No significant regression of the mass
No further clearing of the consolidation
No change in the opacity
No pneumothorax or change in the effusion
No new consolidation and no improvement in the effusion
No pneumothorax and no lung markings on the right
The effusion is no smaller
The opacity is no better
The opacity is not calcified
The appearance is not normal
This is not a normal study
Not a normal chest
Not unremarkable
Sharp angulation of the left sixth rib
Clear evidence of volvulus
Free air under the diaphragm
Air under the diaphragm, lungs clear
No pneumothorax, gastric volvulus
No effusion, lungs look ratty
No pneumothorax trapped lung persists
Borderline mediastinum
Questionable left base
Borderline mediastinum on this view
Possibly normal
Normal?
Stable postoperative changes
Stable ratty right base
The portable film shows a whiteout
Compared to the prior study the heart is bigger
Findings of volvulus were discussed with the team
Limited by a huge goitre
None of the ribs are intact
Normal but for the left base
Lungs would be clear but for the lingula
The heart was normal on the prior study
The heart should be normal
No gas in the stomach
No larger than before
Left sided liver
Right sided cardiac apex, otherwise normal
The remaining left lung is clear
Expanded mediastinum
No evidence that the effusion has resolved
It is unlikely that the pneumonia has resolved
The effusion may have resolved
The tube may have been removed
Lack of resolution of the pneumonia
Absence of clearing of the consolidation
No displacement of the rib fracture
No enlargement of the known nodule
No calcification in the nodule
No cavitation within the mass
No complication of the pacemaker
No kinking of the chest tube
No evidence of tension in the pneumothorax
Pneumothorax:
Present
""")

NORMAL = lines("""
The heart is normal in size
Heart size is within normal limits
Heart size is at the upper limit of normal
Heart size and pulmonary vascularity are normal
The heart is not enlarged
The cardiac shadow is normal
Cardiac silhouette of normal size and shape
The trachea is midline
Trachea central
The lungs are clear
The lungs are otherwise clear
Otherwise, the lungs are clear
The lungs are well expanded and clear
Both lung fields are clear
Bronchovascular markings are normal
Both costophrenic angles are sharp
Costophrenic angles are free
Both domes of the diaphragm are normal
The ribs are intact
Bony thorax appears normal
Bone density is normal
The visualized osseous structures are unremarkable
No acute cardiopulmonary abnormality
No acute findings
No free air under the diaphragm
No pneumothorax, lungs clear
No effusion and normal heart size
No effusion and no pneumothorax
No clear evidence of pneumothorax
No acute, displaced rib fractures are seen
No focal consolidation, pleural effusion or pneumothorax
No pneumatocele
No signs of congestion
The lungs are free of infiltrates
Lungs without focal lesions
Pleural effusion is not observed
Infiltrates were not detected
We do not see a pneumothorax
Nothing to suggest pneumonia
Nil acute
NAD
Chest NAD
Pleura: clear
Pneumothorax: no
Pneumothorax: not seen
Pneumothorax - none
Effusion: there is no effusion
Lines and tubes: none
CTR 0.45
CTR < 50%
The effusion has resolved
The chest tube has been removed
Negative chest
No enlargement of the heart or effusion
No recurrence of the pneumothorax
Mr XXXX has no effusion
""")

# Normal, in languages that share words with English.
FOREIGN = lines("""
Sin derrame pleural ni neumotórax
No se observa edema pulmonar
No hay edema
Silueta cardiaca normal
Edema ausente
Kein Pneumothorax
Kein Infiltrat, kein Erguss, kein Pneumothorax
Pneumothorax nicht nachweisbar
Pneumothorax: nein
Herz normal groß
Pas de pneumothorax
Absence de nodule ou de fracture
Pas de foyer de condensation
Silhouette cardiaque normale
Non segni di edema polmonare
Non pneumotorace
Ombra cardiaca nei limiti
Sem sinais de pneumonia
Ausência de edema pulmonar
Área cardíaca normal
Geen pneumothorax
Geen aanwijzingen voor pneumothorax of consolidatie
Het hart is normaal
Bez cech odmy opłucnowej
Sylwetka serca w normie
Ingen pneumothorax
Pneumothorax nincs
Pneumothorax izlenmedi
Пневмоторакса нет
""")
