detect:
  labels:
    phone: tālrunis, tālruņa
    national_id: personas kods
    birth_date: dzimšanas datums
  keys:
    password: parole
  words:
    filler: numurs
    link: ir
