detect:
  labels:
    phone: puhelin, puh, matkapuhelin
    card: kortin numero
    password: salasana, salasanani
    passport: passin numero
    licence: ajokortti
    national_id: henkilötunnus, hetu
    bank_account: tilinumero
    birth_date: syntymäaika
  keys:
    street: osoite
    person: nimi, etunimi, sukunimi
  words:
    filler: numeroni
    street: katu tie kuja
