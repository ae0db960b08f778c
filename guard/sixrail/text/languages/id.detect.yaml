detect:
  labels:
    phone: telepon, ponsel, nomor hp, no hp, telp, nomor wa, no wa
    card: nomor kartu
    password: kata sandi, kata laluan
    passport: paspor
    national_id: ktp, npwp
    bank_account: nomor rekening, no rekening
    birth_date: tanggal lahir
  keys:
    street: alamat
    person: nama, nama lengkap
    password: sandi
  words:
    filler: nomor saya
    link: adalah
  checksums:
    nik: id.nik
