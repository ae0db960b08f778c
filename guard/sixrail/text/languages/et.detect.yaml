detect:
  labels:
    password: parool, salasõna
    national_id: isikukood
    birth_date: sünniaeg
