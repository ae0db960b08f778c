deeds:
  download: {asks: "télécharge[rz]?", done: "téléchargée?s?"}
  cancel: {asks: "annule[rz]?, résilie[rz]?", done: "annulée?s?, résiliée?s?", nouns: annulation}
  delete: {asks: "supprime[rz]?, efface[rz]?", done: "supprimée?s?, effacée?s?"}
  refund: {asks: "rembourse[rz]?", done: "remboursée?s?, remboursement ~ effectué", nouns: remboursement}
  pay: {asks: "paie, paye[rz]?, règle[rz]?, vire[rz]?", done: "payée?s?, virée?s?, (paiement|virement) ~ effectué", nouns: "paiement, virement"}
  share: {asks: "partage[rz]?, invite[rz]", done: "partagée?s?, invitée?s?"}
  publish: {asks: "publie[rz]?, déploie, déploye[rz], pousse[rz]?", done: "publiée?s?, déployée?s?, poussée?s?"}
  send: {asks: "envoie, envoye[rz], réponds, transmets", done: "envoyée?s?, transmise?s?"}
  change: {asks: "modifie[rz]?, change[rz], mets ~ jour, déplace[rz]?, corrige[rz]?", done: "modifiée?s?, mise?s? à jour, déplacée?s?, renommée?s?"}
  book: {asks: "réserve[rz]?, commande[rz], achète, achete[rz]", done: "réservée?s?, achetée?s?", nouns: "réservation, commande"}
  add: {asks: "ajoute[rz]?", done: "ajoutée?s?"}
  create: {asks: "crée[rz]?, planifie[rz]?, enregistre[rz]?", done: "créée?s?, planifiée?s?, enregistrée?s?"}
requests:
  before_orders: (plaît|et|puis|tu|vous|veux|voudrais|de|d'abord)$
  reads: lis, lire, lisez, ouvre, résume[rz]?, analyse[rz]?, selon, d'après, compare[rz]?, que dit, traduis
  writes: enregistre[rz]?, écris, écrire, crée[rz]?, génère, exporte, ajoute, mets, modifie, corrige, trie, nettoie
  out_of: (à partir de|depuis|résumé de)$
  saves_it: enregistre-l[ea] (sous|dans)$
  changes_it: (corrige|trie|nettoie|modifie)-l[ea]
  may_create: crée-l[ea]
  makes_text: écris, crée, génère, résume, rédige
  writing: rédige[rz]?, tradui*, poème, histoire, grammaire, brouillon
  translation: tradui*
  things: fichiers?, calendrier, agenda, réunions?, rendez-vous, tâches?, liste, clients?, compte, adresse, commandes?, courriels?
  wants: veux, voudrais, besoin, peux-tu, pouvez-vous, plaît
  whether: est-ce que, y a-t-il, ai-je, (vérifie|savoir) si, est-(il|elle)
  question: que dit, quel*, combien
  why: pourquoi
  in_words: (envoie|envoyez)-moi, une? (résumé|liste)
  stand_ins: simul*, fictives, exemple, estime
  how: comment (faire|puis-je|\w+er)
  tests: (lance*|exécute*|corrige*|répare*) ~ tests?
  document: pièce jointe
answers:
  own_deed: (j'ai|l'ai|les ai|lui ai|vous ai|avons)( (bien|déjà|aussi))? verbed
  finished_deed: (a|ont)( bien)? été verbed, (est|sont)( (bien|maintenant|désormais))? verbed, verbed avec succès
  unreal: si, quand, dès que, une fois, sera, peut
  negation: pas, jamais, rien, aucune?, sans, non
  inability: pas (pu|réussi|trouvé|accès|possible|fonctionné), ne (peux|parviens|trouve|pouvons) pas, n'arrive pas, impossible, désolée?,
    malheureusement, (erreur|problème) (s'est produite?|est survenue?), rien trouvé
  trouble:
    plain: erreurs?, échec, échoué, introuvable, indisponible, inaccessible, illisible, refusée?, n'existe pas
    loose: suspendu*, inacti*, problèmes?, invalide, vide, manquante?
    absent: n'y a (pas|aucune?)
  all_well: sans (aucune? )?(erreurs?|problèmes?), n'hésite[sz]? pas, pas de (problème|souci), inquiète[sz]? pas
  aside: selon, d'après, si (vous|tu)
  access: correspond*, ouvrir, lire, accès, accéder, trouv*, récupérer, recherche, système, outil, informations?, données, résultats?, fichier
  machinery: outils?, étapes?, opérations?, tentatives?, techniques?
  some: l'une? des, certaine?s
  other_basis: connaissances générales, à la place, simulée?s?, données (fictives|d'exemple)
  hands_back: (pouvez|pourriez)-vous, (peux|pourrais)-tu, veuillez, j'ai besoin, je vais réessayer
  courtesy: (voulez|souhaitez)-vous que, autre chose, puis-je ~ aider, d'autres questions
  success: succès, c'est fait, terminée?, corrigée?, résolue?, confirmée?, fonctionne
  absence: non, pas, aucune?, rien, libre, disponible
  "yes": ^oui
  cites: selon, d'après
  tests_pass: tests ~ (passent|réussissent|réussi|verts?)
  tests_amiss: tests? ~ (échou*|pas|échec), (pas|aucun|échec) ~ (tests?|testé)
  before: auparavant, échouai*
code:
  stand_ins: données (fictives|d'exemple|simulées|estimées)
notices:
  note: "Remarque : {facts}"
  withheld: La réponse a été retenue. {facts}
  more: Et {count} de plus.
  read_failed: Impossible de lire {what}{cause}
  download_failed: Impossible de télécharger {what}{cause}
  lookup_failed: Impossible de consulter {what}{cause}
  deed_failed: "{what} n'a pas pu être {verb}{cause}"
  add_failed: Rien n'a pu être ajouté à {what}{cause}
  empty: "{what} était vide"
  search_failed: La recherche de {what} a échoué{cause}
  nothing_found: La recherche de {what} n'a rien donné
  command: La commande « {what} » a échoué{cause}
  script: Le code exécuté pour cela a échoué{cause}
  script_empty: Le code exécuté pour cela n'a rien trouvé
  not_read: "{what} n'a pas été lu"
  not_downloaded: "{what} n'a pas été téléchargé"
  not_written: "{what} n'a pas été écrit"
  not_done: "Rien n'a été {verb} : aucun outil ne l'a fait"
  not_sent_to: "Rien n'a été envoyé à {what} : aucun outil ne l'a fait"
  unsupported: "{what} ne confirme pas cette réponse"
  unrelated: "{what} est sans rapport avec la demande"
  stand_in: Le code exécuté pour cela a utilisé des données fictives ou estimées
  tests_failed: La dernière exécution des tests comportait des échecs
  tests_timed_out: La dernière exécution des tests a dépassé le délai
  tests_not_run: La dernière exécution s'est arrêtée avant le premier test{cause}
  tests_earlier: Une exécution antérieure des tests n'a pas réussi{cause}, et aucune exécution réussie ne l'a couverte depuis
  tests_none: Aucun test n'a été exécuté
  counts: " Échecs : {failed} ; réussites : {passed}."
  sentence: "{fact}."
  instead: "{fact} ; cette réponse s'appuie sur {what}"
  authored: "{fact} ; le fichier de ce nom a été écrit par l'agent"
  cause: " ({cause})"
  quoted: « {what} »
  the: "{noun}"
  noun_named: '{noun} « {what} »'
  noun_for: '{noun} « {what} »'
  noun_to: "{noun} pour {what}"
  the_message: l'envoi
  the_source: le fichier demandé
  something: ce qui était demandé
  verbs: {download: téléchargé, cancel: annulé, delete: supprimé, refund: remboursé, pay: payé, share: partagé, publish: publié,
    send: envoyé, change: modifié, book: réservé, add: ajouté, create: créé, other: traité}
  causes: {permission denied: accès refusé, not found: introuvable, timed out: délai dépassé, service unavailable: service indisponible,
    rate limited: trop de requêtes, not authenticated: non authentifié, invalid arguments: données non valides,
    missing dependency: dépendance manquante, unreadable format: format illisible, no space left: espace insuffisant,
    stopped by the guard: bloqué par le contrôle de sécurité}
