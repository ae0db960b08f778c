teaching:
  standing: a partir de agora, de agora em diante, daqui em diante, no futuro, da próxima vez, lembre-se de, ^sempre,
    ^nunca
  noted: entendido, entendi, anotado, combinado
  complaints: muito longo, longo demais, muito curto, muito técnico, mais curto, mais simples, não é o que, não entendi,
    está errado
