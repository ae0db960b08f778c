results:
  nothing: nenhum (resultado|registro), sem resultados
  failure: ^(erro|falha) (ao|na|no|de), não (foi )?encontrad[oa]s?, não existe, ^não foi possível, (acesso|permissão) negad[oa], tempo ~ esgotado,
    serviço indisponível
  setback: falhou, falha, recusad[oa], inválid[oa], indisponível, esgotad[oa]
  success: com sucesso
causes:
  permission denied: (acesso|permissão) negad[oa]
  timed out: tempo ~ esgotado
  service unavailable: serviço indisponível
  not found: não (foi )?encontrad[oa]s?, não existe
