detect:
  labels:
    phone: फोन, फ़ोन, मोबाइल, मेरा नंबर
    card: कार्ड
    password: पासवर्ड
    passport: पासपोर्ट
    national_id: आधार
    bank_account: खाता संख्या, खाता नंबर
    birth_date: जन्म तिथि, जन्मतिथि
    licence: ड्राइविंग लाइसेंस
    medical_record: रोगी संख्या
  keys:
    street: पता
    person: नाम
    health: निदान
  words:
    filler: नंबर संख्या
    link: है
