detect:
  labels:
    phone: telefonu, komórka, komórkowy
    card: numer karty, karta kredytowa
    password: hasło
    passport: paszport, paszportu
    licence: prawo jazdy, prawa jazdy
    national_id: pesel, dowód osobisty, dowodu osobistego, numer dowodu
    bank_account: numer konta, nr konta, numer rachunku, nr rachunku
    birth_date: data urodzenia
    street: adres zamieszkania
    person: nazywam się
    medical_record: numer pacjenta, nr pacjenta
  keys:
    street: ulica
    person: imię, nazwisko, imię i nazwisko
    health: diagnoza, rozpoznanie, leki
  words:
    filler: numer kontaktowy
    link: jest brzmi pod
    people: klient klienta pacjent
    calls: zadzwoń
    street: ul ulica
    contact: numer
  checksums:
    nip: pl.nip
