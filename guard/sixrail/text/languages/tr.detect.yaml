detect:
  labels:
    phone: cep telefonu, cep no, telefonum
    card: kart numarası, kredi kartı
    password: şifre, şifrem, şifresi, parolam
    passport: pasaport
    licence: ehliyet, sürücü belgesi
    national_id: kimlik no, kimlik numarası, tckn, vergi no, vergi numarası
    bank_account: hesap numarası, hesap no
    birth_date: doğum tarihi
    medical_record: hasta no, hasta numarası
  keys:
    password: parola
    person: soyadı, ad soyad, adı soyadı
    health: tanı, teşhis, alerji, ilaçlar
  words:
    filler: numarası numaram
    street: sokak caddesi
