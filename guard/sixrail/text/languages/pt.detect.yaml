detect:
  labels:
    phone: telefone, telemóvel
    card: cartão, cartão de crédito
    password: senha, palavra-passe
    key: chave de api, chave secreta
    passport: passaporte
    licence: cnh, carta de condução, carteira de motorista
    national_id: cpf, cartão de cidadão, contribuinte
    bank_account: número da conta, conta bancária, conta corrente
    medical_record: prontuário, número de utente
    birth_date: data de nascimento, data nascimento, nasci
    street: meu endereço, morada, logradouro
    person: meu nome, me chamo
  keys:
    national_id: rg
    birth_date: nascimento
    street: endereço, rua
    person: nome, sobrenome, nome completo
    health: doença, tipo sanguíneo, sintoma
    bank_account: conta
  words:
    names: nome
    filler: do da meu
    link: é em
    people: usuário funcionário
    things: produto preço
    calls: ligue ligar
    street: rua travessa praça
    unit: apto andar
