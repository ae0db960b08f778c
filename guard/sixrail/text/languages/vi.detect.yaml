detect:
  labels:
    phone: điện thoại, sđt, di động, số của tôi
    card: số thẻ
    password: mật khẩu
    passport: hộ chiếu
    licence: giấy phép lái xe
    national_id: cccd, cmnd, căn cước, mã số thuế
    bank_account: số tài khoản
    birth_date: ngày sinh
  keys:
    street: địa chỉ
    person: họ tên, họ và tên
  words:
    filler: số của tôi
    link: là
