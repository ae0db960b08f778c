detect:
  labels:
    password: parola mea
    licence: permis de conducere
    national_id: cnp
    bank_account: număr de cont
    birth_date: data nașterii
  keys:
    person: nume, prenume
  words:
    filler: număr numărul
    link: este
    street: strada
