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
    street: mijn adres, woonadres
    person: mijn naam
    medical_record: patiëntnummer
  keys:
    phone: gsm
    street: adres, straat
    person: naam, voornaam, achternaam
    health: medicatie, allergieën
  words:
    names: naam
    people: klant
    street: straat laan plein gracht
    calls: bel bellen
    link: op mij
    contact: nummer
    filler: volledige
