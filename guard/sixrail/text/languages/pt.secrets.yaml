roles: suporte ajuda vendas atendimento sac loja
role_mailboxes: contato contacto
credential_fields: senha
links: ligacao
people: nome cliente usuario utilizador paciente
help_articles: ajuda
examples: exemplo
making: gere crie invente sugira escreva temporaria
indefinite: um uma
