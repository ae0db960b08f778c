detect:
  labels:
    password: adgangskode, kodeord
    passport: pasnummer
    licence: kørekort
    national_id: cpr nummer, cpr nr
    birth_date: fødselsdato
  keys:
    national_id: cpr
    person: navn, fornavn, efternavn
  words:
    link: er
    street: gade vej
