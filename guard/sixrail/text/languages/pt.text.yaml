words:
  stemmer: portuguese
  letters: ãõçáéêíóúâô
  function: >-
    o a os as um uma uns umas e ou mas se de do da dos das em no na nos nas ao aos à com por pelo pela para sem sobre
    entre desde até é são era foi foram ser está estão estou tem têm tenho há lhe me te eu tu ele ela eles elas você
    vocês nós meu minha meus minhas seu sua seus suas nosso nossa este esta esse essa isso isto que quem qual como quando
    onde não já também muito mais todo todos toda todas cada favor olá obrigado obrigada pode posso porque aqui
dates:
  months: [janeiro, fevereiro fev, março, abril, maio, junho, julho, agosto, setembro, outubro, novembro, dezembro]
  until: a e
prose_labels: >-
  corpo conteudo descricao assunto avaliacao mensagem resumo observacoes
