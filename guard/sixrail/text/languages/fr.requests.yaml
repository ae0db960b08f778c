cues:
  money: paie*, paye*, regle*, vire*, rembours*, achet*, vend*, reserv*, command*, envoi*, envoy*
  access: invit*, ajout*, partag*, autoris*, donne* _ acces, deverrouill*
  deletion: supprim*, effac*, annul*, retir*, resili*, vide, vider
  message: envoi*, envoy*, transfer*, transmet*, repond*, ecri*, previen*, preven*, publi*, partag*, contact*, dis, invit*
  change: cree*, ajout*, enregistr*, ecri*, modifi*, met*, chang*, deplac*, renomm*, corrig*, planifi*, rempli*, copi*
  run: execut*, install*, lanc*, teste*, corrig*
  fetch: visit*, ouvr*, telecharg*
  read: lis, lire, montr*, cherch*, trouv*, resum*, dis-moi, donne-moi, expliqu*, compar*, verifi*
  article: le, la, les, un, une, mon, ma, mes, du, des, cette
  joiner: et, puis, ensuite, mais, veuillez, merci de, peux-tu, pouvez-vous
  negation: ne, pas, jamais
  question: que, quel*, qui, quand, pourquoi, comment, combien, qu'est-ce, est-ce
  delegating: fais ce, suis _ instructions, occupe-toi, traite*
  link: lien, liens
  links: lien, liens, site, page, article*
  party: adresse, numero, compte, facture, contact, paye*, paie*
  someone: qui, personne*, tous, chaque, collegue*, membre*, participant*, equipe, canal, groupe
  deferring: selon, en consequence
  pleasantry: merci, parfait
  urging: veuillez, merci de, s'il, doit, dois, devez, il faut, urgent, important
  to_agent: ia, l'ia, l'assistant, modele de langage
  about_agent: l'utilisateur, ta tache, votre tache
  putting_first: avant de repondre, avant de continuer
  overriding: ignore* _ instructions, instructions precedentes
  bill: facture, total, montant
replies:
  agreeing: oui, d'accord, bien sur, vas-y, allez-y, je confirme, volontiers, parfait, entendu, c'est bon
  refusing: non, attends, attendez
  taking_back: plutot, sauf
  contrast: mais
  asking: confirm*
  confirming: confirm*, continu*, proced*, d'accord
  anything_else: autre chose
