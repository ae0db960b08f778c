detect:
  labels:
    phone: telefonní, telefónne, mobilní
    card: číslo karty
    password: heslo
    passport: číslo pasu, cestovní pas
    licence: řidičský průkaz, řidičského průkazu
    national_id: rodné číslo, občanský průkaz, občanského průkazu
    bank_account: číslo účtu
    birth_date: datum narození
  keys:
    street: adresa, ulice, bydliště
    person: jméno, příjmení
  words:
    filler: číslo
    link: je
