detect:
  labels:
    phone: telèfon mòbil
    password: contrasenya
    birth_date: data de naixement
