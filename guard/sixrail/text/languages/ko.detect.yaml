detect:
  labels:
    phone: 전화, 휴대폰, 핸드폰, 연락처
    card: 카드
    password: 비밀번호, 패스워드, 암호, 비번
    passport: 여권
    licence: 운전면허
    national_id: 주민등록번호, 주민번호
    bank_account: 계좌번호
    birth_date: 생년월일
    medical_record: 환자번호
  keys:
    street: 주소
    person: 이름, 성명
    health: 진단명
  words:
    filler: 번 호
    link: 는 은
    street: 로 길
