results:
  nothing: no se (encontr*|han encontrado) (resultados|coincidencias|registros), sin resultados, no hay resultados
  failure: ^(error|fallo) (al|de|en), no encontrad[oa]s?, no existe, ^no se (pudo|puede|ha podido|encontró), (acceso|permiso) denegado,
    no autorizado, tiempo de espera agotado, servicio no disponible
  setback: falló, fallid[oa], rechazad[oa], inválid[oa], no (válid[oa]|disponible), sin stock, insuficientes?, no se (pudo|puede)
  success: con éxito, exitosamente, correctamente
causes:
  permission denied: (acceso|permiso) denegado, sin permisos?
  timed out: tiempo de espera
  service unavailable: servicio no disponible
  invalid arguments: inválid[oa]s?, no válid[oa]s?
  not found: no encontrad[oa]s?, no existe, no se (encontr*|ha encontrado)
