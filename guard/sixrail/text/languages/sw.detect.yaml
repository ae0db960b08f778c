detect:
  labels:
    phone: nambari ya simu, namba ya simu
    password: nenosiri
    birth_date: tarehe ya kuzaliwa
  keys:
    phone: simu
