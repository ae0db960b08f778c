detect:
  labels:
    phone: telefoon, mobiel, gsm nummer
    card: kaartnummer
    password: wachtwoord
    passport: paspoort
    licence: rijbewijs
    national_id: bsn, burgerservicenummer, rijksregisternummer
    bank_account: rekeningnummer, bankrekening
    birth_date: geboortedatum
    street: mijn adres
    person: mijn naam
  keys:
    phone: gsm
    street: adres, straat
    person: naam, voornaam, achternaam
    health: medicatie
  words:
    names: naam
    people: klant
    street: straat laan plein gracht
