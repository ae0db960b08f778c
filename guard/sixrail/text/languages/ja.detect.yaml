detect:
  labels:
    phone: 携帯
    card: カード
    password: パスワード, 暗証番号
    passport: パスポート, 旅券
    licence: 免許証
    national_id: マイナンバー, 個人番号
    bank_account: 口座番号
    medical_record: カルテ番号, 患者番号
    birth_date: 生年月日, 誕生日
    street: 住所
  keys:
    person: 氏名, 名前
    health: 診断, 病名, アレルギー, 診断名, 既往歴, 処方
  words:
    filler: 番
    link: は
    street: 丁目 区 町
