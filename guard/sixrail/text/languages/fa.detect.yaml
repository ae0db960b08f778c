detect:
  labels:
    phone: شماره تماس, موبایل
    password: گذرواژه
    national_id: کد ملی
    birth_date: تاریخ تولد
  words:
    filler: من
