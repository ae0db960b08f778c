detect:
  labels:
    card: kortnummer
    password: lösenord, lösenordet
    licence: körkort, körkortsnummer
    national_id: personnummer, personnr
    birth_date: födelsedatum
    street: gatuadress
  keys:
    street: adress
    person: namn, förnamn, efternamn
  words:
    link: är
    street: gatan vägen
