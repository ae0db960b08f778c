detect:
  labels:
    phone: טלפון, הטלפון, נייד
    card: כרטיס אשראי
    password: סיסמה, הסיסמה, סיסמא
    passport: דרכון
    national_id: תעודת זהות
    bank_account: מספר חשבון
    birth_date: תאריך לידה
  keys:
    street: כתובת
  words:
    filler: שלי
    link: היא הוא
