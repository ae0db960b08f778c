detect:
  labels:
    card: картка, картки
    national_id: іпн, рнокпп
    bank_account: номер рахунку
    birth_date: дата народження
    phone: мобільний, мій номер
  keys:
    street: адреса
    person: прізвище
