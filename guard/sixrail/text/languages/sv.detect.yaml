detect:
  labels:
    card: kortnummer
    password: lösenord, lösenordet
    licence: körkort, körkortsnummer
    national_id: personnummer, personnr
    birth_date: födelsedatum
    street: gatuadress
    medical_record: journalnummer
  keys:
    street: adress
    person: namn, förnamn, efternamn
    health: diagnos, allergier, läkemedel
  words:
    link: är
    street: gatan vägen
