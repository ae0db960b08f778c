detect:
  labels:
    phone: telefonszám, telefonszámom, mobilszám
    card: kártyaszám
    password: jelszó, jelszavam
    passport: útlevél, útlevélszám
    national_id: adóazonosító, taj szám
    bank_account: számlaszám, bankszámlaszám
    birth_date: születési dátum, születési idő
  keys:
    street: lakcím
  words:
    filler: szám
    street: utca út útja tér
