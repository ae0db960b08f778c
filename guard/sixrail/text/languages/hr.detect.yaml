detect:
  labels:
    phone: mobitel, broj telefona
    password: lozinka, zaporka, лозинка
    passport: putovnica, putovnice, pasoš
    national_id: oib, jmbg
    birth_date: datum rođenja
  words:
    filler: broj
