detect:
  labels:
    password: passord, passordet
    licence: førerkort
    national_id: fødselsnummer
  keys:
    person: etternavn
  words:
    street: veien vegen
