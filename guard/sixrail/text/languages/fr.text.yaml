words:
  stemmer: french
  letters: éèêàçùâîôûœ
  function: >-
    le la les l un une des du de d et ou mais si à a au aux en dans sur pour par avec sans chez est sont était été être
    suis ai avez avons ont il elle ils elles je j tu nous vous on me m te t se s lui leur leurs mon ma mes ton ta tes son
    sa ses notre nos votre vos ce c cet cette ces que qu qui quoi quel quelle comment quand où ne n pas y aussi très
    plus tout tous toute peux peut pouvez plaît bonjour merci moi
  abbreviations: mme mlle av bd
dates:
  months: [janvier janv, février févr, mars, avril avr, mai, juin, juillet juil, août, septembre, octobre, novembre,
    décembre déc]
  until: au et
prose_labels: >-
  corps contenu texte objet titre avis commentaire commentaires remarque
