detect:
  labels:
    phone: โทรศัพท์, เบอร์โทร
    password: รหัสผ่าน
    passport: หนังสือเดินทาง
    national_id: บัตรประชาชน
    bank_account: เลขที่บัญชี, เลขบัญชี
    birth_date: วันเกิด
  words:
    link: ค ื อ
    filler: ข อ ง ฉ น ผ ม
