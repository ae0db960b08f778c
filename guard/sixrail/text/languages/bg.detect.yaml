detect:
  labels:
    password: парола, паролата
    national_id: егн
    birth_date: дата на раждане
  words:
    link: е
    filler: ми
