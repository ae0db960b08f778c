detect:
  labels:
    password: geslo
    passport: potni list
    national_id: emšo
    birth_date: datum rojstva
  words:
    filler: številka
