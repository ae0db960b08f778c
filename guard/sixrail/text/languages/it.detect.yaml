detect:
  labels:
    phone: telefono, cellulare
    card: carta di credito, numero di carta
    password: parola d'ordine, parola chiave di accesso, codice di accesso
    passport: passaporto
    licence: patente di guida, numero patente, numero di patente
    national_id: codice fiscale, carta d'identità
    bank_account: numero di conto, conto corrente
    medical_record: cartella clinica, tessera sanitaria
    birth_date: data di nascita, data nascita
    street: mio indirizzo
    person: mi chiamo
  keys:
    card: carta
    licence: patente
    birth_date: nato il, nata il
    street: indirizzo
    person: cognome
    health: diagnosi, farmaci
    bank_account: conto
  words:
    filler: di
    people: utente paziente
    calls: chiama chiamami
    street: viale piazza corso
