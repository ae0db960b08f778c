detect:
  labels:
    password: slaptažodis
    national_id: asmens kodas
    birth_date: gimimo data
  words:
    filler: numeris
    link: yra
