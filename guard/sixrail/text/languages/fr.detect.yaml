detect:
  labels:
    phone: téléphone, tél, numéro de portable
    card: carte bancaire, carte de crédit, numéro de carte
    password: mot de passe, mdp
    key: clé api, clé secrète, jeton
    passport: passeport
    licence: permis de conduire, numéro de permis
    national_id: sécurité sociale, numéro fiscal, carte d'identité, numéro national, assurance sociale
    bank_account: numéro de compte, compte bancaire
    medical_record: dossier médical, numéro de patient
    birth_date: date de naissance, je suis né, je suis née
    street: mon adresse, adresse postale, adresse de livraison
    person: je m'appelle
  keys:
    phone: portable
    card: carte
    bank_account: rib, compte
    birth_date: naissance, né le, née le
    street: rue
    person: nom, prénom, nom de famille, nom complet
    health: médicament, groupe sanguin, antécédents, maladie, diagnostic
    maybe_health: traitement
    licence: permis
  words:
    names: nom
    filler: numéro du le mon fixe complet
    link: est au le
    contact: numéro
    people: utilisateur employé titulaire
    things: produit entreprise prix
    other: commande facture
    calls: appelez appeler
    street: rue chemin quai impasse
    unit: étage bât
  checksums:
    nir: fr.nir
    nas: ca.sin
