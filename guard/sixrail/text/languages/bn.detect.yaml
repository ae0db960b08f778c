detect:
  labels:
    phone: ফোন, মোবাইল
    password: পাসওয়ার্ড
    passport: পাসপোর্ট
    birth_date: জন্ম তারিখ
  words:
    filler: নম্বর
