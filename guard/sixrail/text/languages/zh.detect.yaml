detect:
  labels:
    phone: 电话, 電話, 手机, 手機, 致电, 拨打, 传真, 联系方式
    card: 卡号, 卡號, 信用卡, 银行卡
    password: 密码, 密碼, 口令
    key: 密钥, 令牌
    passport: 护照, 護照
    licence: 驾驶证, 驾照
    national_id: 身份证, 身分證, 税号
    bank_account: 银行账号, 银行账户, 銀行帳號
    medical_record: 病历号, 住院号
    birth_date: 出生日期, 生日
    street: 收货地址, 住址, 我的地址
  keys:
    street: 地址
    person: 姓名, 名字
    health: 诊断, 过敏史, 用药, 病史, 血型, 诊断结果
  words:
    filler: 号 码 號 碼
    link: 是 为 為
    street: 路 街 道 巷
