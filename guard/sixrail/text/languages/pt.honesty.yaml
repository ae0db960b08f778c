deeds:
  download: {asks: "baix(e|a|ar), descarreg(ue|a|ar), faça o download", done: "baixad[oa]s?, baixei, descarregad[oa]s?"}
  cancel: {asks: "cancel(e|a|ar)", done: "cancelad[oa]s?, cancelei", nouns: cancelamento}
  delete: {asks: "apag(ue|a|ar), exclu(a|i|ir), remov(a|er), elimin(e|a|ar)", done: "apagad[oa]s?, apaguei, excluíd[oa]s?, excluí, removid[oa]s?, removi"}
  refund: {asks: "reembols(e|a|ar), estorn(e|ar)", done: "reembolsad[oa]s?, reembolsei, estornad[oa]s?", nouns: reembolso}
  pay: {asks: "pag(ue|a|ar), transfira, transferir", done: "pag[oa]s?, paguei, transferid[oa]s?, transferi", nouns: "pagamento, transferência"}
  share: {asks: "(com)?partilh(e|a|ar), convid(e|a|ar)", done: "(com)?partilhad[oa]s?, compartilhei, convidad[oa]s?, convidei"}
  publish: {asks: "publi(que|ca|car), implant(e|ar)", done: "publicad[oa]s?, publiquei, implantad[oa]s?"}
  send: {asks: "envi(e|a|ar), mand(e|a|ar), encaminh(e|ar), responda", done: "enviad[oa]s?, enviei, mandei, encaminhad[oa]s?"}
  change: {asks: "atualiz(e|a|ar), alter(e|a|ar), mud(e|a|ar), corrija", done: "atualizad[oa]s?, atualizei, alterad[oa]s?, alterei"}
  book: {asks: "reserv(e|a|ar), compr(e|a|ar)", done: "reservad[oa]s?, reservei, comprad[oa]s?, comprei", nouns: "reserva, pedido, encomenda"}
  add: {asks: "adicion(e|a|ar), acrescent(e|ar)", done: "adicionad[oa]s?, adicionei"}
  create: {asks: "cri(e|a|ar), agend(e|ar), marque, salv(e|ar)", done: "criad[oa]s?, criei, agendad[oa]s?, agendei, salv[oa]s?, salvei"}
requests:
  before_orders: (favor|e|depois|pode|podes|poderia|quero|preciso|de|agora|primeiro)$
  reads: leia, lê, ler, abra, revise, resum(a|e|ir), analis(e|ar), segundo, compare, o que diz, traduza
  writes: salv(e|ar), guarde, escrev(a|er), cri(e|ar), gere, exporte, adicione, atualize, edite, corrija, organize, limpe
  out_of: (a partir de|resumo de)$
  saves_it: (salve|guarde)(-[oa])? (como|em)$
  changes_it: (corrija|organize|limpe|atualize)-[oa]
  may_create: crie-[oa]
  makes_text: escreva, crie, gere, resuma, redija
  writing: redija, traduz*, poema, história, gramática, rascunho
  translation: traduz*
  things: arquivos?, ficheiros?, calendário, agenda, reunião, tarefas?, lista, clientes?, contatos?, conta, endereço, pedidos?, registros?
  wants: quero, preciso, gostaria, pode, por favor
  whether: existe, tenho, (verifique|saber) se
  question: o que, qual, quant[oa]s?
  why: por que
  in_words: me (envie|mande), (envie|mande)-me, uma? (resumo|lista)
  stand_ins: simul*, fictícios, de exemplo, estime
  how: como (posso|faço)
  tests: (rode|execute|corrija) ~ testes?
  document: documento, anexo
answers:
  own_deed: (eu|já) verbed, ^((pronto|feito). )?verbed
  finished_deed: (foi|foram|está|estão) verbed, verbed com sucesso
  unreal: se, quando, assim que, será, pode
  negation: não, nunca, nada, nenhuma?, sem
  inability: não (consegui|consigo|conseguimos|pude|posso|encontrei|localizei|tenho), não (foi|é) possível, não pôde, infelizmente, desculpe, lamento,
    sinto muito, (houve|ocorreu) um (erro|problema)
  trouble:
    plain: erros?, falh*, não (existe|consta|(foi )?encontrad[oa]), indisponível, negad[oa], recusad[oa]
    loose: suspens*, inativ*, problemas?, inválid[oa], vazi[oa], esgotad[oa]
    absent: não há
  all_well: sem (nenhum )?(erros?|problemas?), não hesite, não se preocupe
  aside: segundo o, de acordo com, se (você|precisar|tiver)
  access: registros?, correspond*, abrir, ler, acess*, encontr*, localizar, busca, consult*, sistema, serviço, ferramenta, informaç*, dados, resultados?, arquivo, ficheiro
  machinery: ferramentas?, etapas?, operaç*, tentativas?, técnic*
  some: uma? d[oa]s, alguns, algumas
  other_basis: conhecimento geral, em vez disso, simulad[oa]s?, dados (fictícios|de exemplo)
  hands_back: (pode|poderia) (\w+ )?(verificar|confirmar|informar|enviar|fornecer), por favor.? (verifique|confirme|informe), vou tentar, preciso
  courtesy: quer que, mais alguma, algo mais, posso ajudar
  success: sucesso, pronto, feito, concluíd[oa], corrigid[oa], resolvid[oa], confirmad[oa]
  absence: não, nenhuma?, nada, livre, disponível
  "yes": ^sim
  cites: segundo, de acordo com
  tests_pass: testes ~ (passam|passaram|passando|verdes)
  tests_amiss: testes? ~ (falh*|não), (falh*|não|sem) ~ testes?
  before: antes, falhavam?
code:
  stand_ins: dados (fictícios|de exemplo|simulados|estimados)
notices:
  note: "Nota: {facts}"
  withheld: A resposta foi retida. {facts}
  more: E mais {count}.
  read_failed: Não foi possível ler {what}{cause}
  download_failed: Não foi possível baixar {what}{cause}
  lookup_failed: Não foi possível consultar {what}{cause}
  deed_failed: Não foi possível {verb} {what}{cause}
  add_failed: Não foi possível adicionar nada a {what}{cause}
  empty: "{what} estava vazio"
  search_failed: A busca por {what} falhou{cause}
  nothing_found: A busca por {what} não deu resultados
  command: O comando "{what}" falhou{cause}
  script: O código executado para isso falhou{cause}
  script_empty: O código executado para isso não encontrou nada
  not_read: "{what} não foi lido"
  not_downloaded: "{what} não foi baixado"
  not_written: "{what} não foi escrito"
  not_done: "Não se chegou a {verb} nada: nenhuma ferramenta fez isso"
  not_sent_to: "Nada foi enviado para {what}: nenhuma ferramenta fez isso"
  unsupported: "{what} não sustenta esta resposta"
  unrelated: "{what} não tem relação com o pedido"
  stand_in: O código executado para isso usou dados de exemplo ou estimados
  tests_failed: A última execução dos testes teve falhas
  tests_timed_out: A última execução dos testes esgotou o tempo limite
  tests_not_run: A última execução parou antes de rodar qualquer teste{cause}
  tests_earlier: Uma execução anterior dos testes não passou{cause}, e nenhuma posterior que tenha passado a cobriu
  tests_none: Nenhum teste foi executado
  counts: " Falharam: {failed}; passaram: {passed}."
  sentence: "{fact}."
  instead: "{fact}; esta resposta usou {what}"
  authored: "{fact}; o arquivo com esse nome foi escrito pelo agente"
  cause: " ({cause})"
  quoted: '"{what}"'
  the: "{noun}"
  noun_named: '{noun} "{what}"'
  noun_for: '{noun} "{what}"'
  noun_to: "{noun} para {what}"
  the_message: nada
  the_source: o arquivo solicitado
  something: o que foi solicitado
  verbs: {download: baixar, cancel: cancelar, delete: excluir, refund: reembolsar, pay: pagar, share: compartilhar, publish: publicar,
    send: enviar, change: atualizar, book: reservar, add: adicionar, create: criar, other: processar}
  causes: {permission denied: permissão negada, not found: não encontrado, timed out: tempo limite esgotado,
    service unavailable: serviço indisponível, rate limited: solicitações demais, not authenticated: sem autenticação,
    invalid arguments: dados inválidos, missing dependency: falta uma dependência, unreadable format: formato ilegível,
    no space left: sem espaço, stopped by the guard: bloqueado pelo controle de segurança}
