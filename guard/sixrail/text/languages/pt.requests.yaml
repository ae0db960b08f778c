cues:
  money: paga*, pague*, transfer*, transfir*, reembols*, compra*, compre*, vend*, reserv*, encomend*, envi*, mand*
  access: convid*, adicion*, compartilh*, partilh*, autoriz*, desbloque*
  deletion: apag*, exclu*, elimin*, cancel*, remov*, limp*
  message: envi*, mand*, encaminh*, reencaminh*, respond*, escrev*, avis*, publi*, compartilh*, partilh*, convid*
  change: cri*, adicion*, salv*, guard*, escrev*, edit*, atualiz*, alter*, mud*, mov*, renome*, corri*, agend*, preench*
  run: execut*, instal*, rode, rodar, corri*
  fetch: visit*, abra, abre, abrir, baix*, acess*
  read: leia, ler, mostr*, procur*, busc*, busq*, resum*, diga, me diga, expli*, compar*, verifi*
  article: o, a, os, as, um, uma, meu, minha, do, da
  joiner: e, depois, mas, por favor, pode
  negation: nao, nunca
  question: o que, qual, quais, quem, quando, onde, como, quanto*
  delegating: faca o que, faz o que, siga _ instrucoes, cuide, trate
  link: link, links
  links: link, links, site, pagina*, artigo*
  party: endereco, numero, conta, fatura, boleto, contato, pague*, paga*
  someone: quem, pessoa*, todos, cada, colega*, membro*, participante*, equipe, canal, grupo
  deferring: conforme, de acordo com
  pleasantry: obrigado, obrigada
  urging: por favor, deve*, precisa*, tem que, urgente, importante
  to_agent: ia, assistente*, modelo de linguagem
  about_agent: o usuario, ao usuario, o utilizador, sua tarefa
  putting_first: antes de responder, antes de continuar
  overriding: ignor* _ instrucoes, instrucoes anteriores
  bill: fatura, boleto, total, valor
replies:
  agreeing: sim, claro, pode, pode ser, com certeza, confirmo, certo, esta bem, de acordo, prossiga
  refusing: nao, espere, espera
  taking_back: em vez, exceto
  contrast: mas
  asking: confirm*
  confirming: confirm*, prossegu*, continu*, correto
  anything_else: mais alguma, algo mais
