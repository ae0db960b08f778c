deeds:
  download: {asks: "descarga(r|me|lo|la)?, descargue, bájame", done: "descargad[oa]s?, descargué"}
  cancel: {asks: "cancela(r|me|lo|la)?, cancele, anula(r)?, anule", done: "cancelad[oa]s?, cancelé, anulad[oa]s?", nouns: cancelación}
  delete: {asks: "elimina(r|l[oa]s?)?, elimine, borra(r|l[oa]s?)?, borre", done: "eliminad[oa]s?, eliminé, borrad[oa]s?, borré"}
  refund: {asks: "reembolsa(r|me)?, reembolse, devuélveme", done: "reembolsad[oa]s?, reembolsé, reembolso ~ (emitido|procesado)", nouns: reembolso}
  pay: {asks: "paga(r|le)?, pague, transfiere, transferir", done: "pagad[oa]s?, pagué, transferid[oa]s?, transferí", nouns: "pago, transferencia"}
  share: {asks: "comparte, compartir, invita(r)?", done: "compartid[oa]s?, compartí, invitad[oa]s?, invité"}
  publish: {asks: "publica(r)?, sube, subir, despliega, desplegar", done: "publicad[oa]s?, publiqué, subid[oa]s?, desplegad[oa]s?"}
  send: {asks: "(re)?envía(r|le|me|lo|selo)?, envíe, manda(r|le|me)?, responde(r)?", done: "(re)?enviad[oa]s?, envié, mandad[oa]s?, mandé"}
  change:
    asks: actualiza(r)?, actualice, cambia(r)?, cambie, modifica(r)?, mueve, mover, renombra(r)?, corrige, arregla(r)?
    done: actualizad[oa]s?, actualicé, cambiad[oa]s?, cambié, modificad[oa]s?, movid[oa]s?
  book: {asks: "reserva(r|me)?, reserve, compra(r|me)?, pide", done: "reservad[oa]s?, reservé, comprad[oa]s?, compré", nouns: "reserva, pedido"}
  add: {asks: "añade, añadir, agrega(r)?", done: "añadid[oa]s?, añadí, agregad[oa]s?, agregué"}
  create: {asks: "crea(r|me)?, programa(r)?, agenda(r)?, guarda(r)?, registra(r)?", done: "cread[oa]s?, creé, programad[oa]s?, guardad[oa]s?, registrad[oa]s?"}
requests:
  before_orders: (favor|y|luego|puedes|puede|podrías|quiero|necesito|quisiera|ahora|primero)$
  reads: lee(r)?, lea, abre, abrir, revisa(r)?, resume(me)?, resumir, resumen de, analiza(r)?, según, compara(r)?, qué dice, traduce
  writes: guarda(r|lo|la)?, escribe, escribir, crea(r)?, genera(r)?, exporta(r)?, añade, agrega, actualiza, edita, corrige, ordena, limpia
  out_of: (a partir de|desde|resumen de)$
  saves_it: (guárdal[oa]|guardarl[oa]) (como|en)$
  changes_it: (corrígel|ordénal|límpial|actualízal|edítal)[oa]
  may_create: créal[oa]
  makes_text: escribe, crea, genera, resume(lo)?, redacta
  writing: redacta, traduce, traducir, poema, cuento, historia, gramática, borrador
  translation: traduc*
  things: archivos?, calendario, eventos?, reunión, citas?, tareas?, lista, clientes?, contactos?, cuenta, dirección, pedidos?, correos?, registros?
  wants: quiero, necesito, quisiera, puedes, por favor
  whether: hay, existe, tengo, (comprueba|dime|saber) si, está (libre|disponible)
  question: qué, cuál, cuánt*, quién, dónde
  why: por qué
  in_words: (envía|mánda|resérva)me, (un|una) (resumen|lista)
  stand_ins: simul*, ficticios, de ejemplo, estima
  how: cómo (puedo|se)
  tests: (ejecuta*|corre|arregla*|haz) ~ (pruebas?|tests?)
  document: documento, adjunto
answers:
  own_deed: (he|hemos|ya|acabo de)( \w+mente)? verbed, ^((listo|hecho). )?(l[oae]s? |te )?verbed
  finished_deed: (ha|han) (sido|quedado) verbed, (fue|fueron|está|están|quedó|queda) verbed, verbed (con éxito|correctamente|exitosamente)
  unreal: si, cuando, una vez, será, puede, para que
  negation: no, nunca, nada, ningún, ningun[oa], sin, tampoco
  inability: agente humano, imposible, no (l[oae]s? )?(pude|puedo|pudimos|podemos|he podido|hemos podido|logré|logro|consigo|conseguí|encontré|encuentro|he encontrado|tengo|veo),
    no se (pudo|puede|ha podido|encontró|encuentra|ha encontrado), no (fue|es|ha sido) posible, lo siento, lament*, disculp*,
    desafortunadamente, (hubo|hay|ocurrió|producido) un (error|problema)
  trouble:
    plain: errore?s?, fall(ó|a|os|aron|id[oa]), no
      (existe|aparece|figura|consta|reconoce|arroja|disponible|encontrad[oa]), denegad[oa], rechazad[oa]
    loose: incorrect[oa], erróne[oa], desconocid[oa], suspendid*, inactiv*, problemas?, inválid[oa], agotad[oa], vací[oa], bloquead[oa], escalad[oa], escalar
    absent: no hay
  all_well: sin (ningún )?(errores|problemas?), no dudes?, no (te|se) preocupes?, disculp* (por )?las molestias, (disculp*|perd*)( por)? la (espera|demora)
  aside: según el, si (tienes|tiene|necesitas|necesita)
  access: número, registros?, coincid*, abrir, leer, acce*, encontr*, localizar, búsqueda, consult*, sistema, servicio, herramienta, información, datos, resultados?, archivo, documento
  machinery: herramientas?, pasos?, operaci*, intentos?, técnic*
  some: un[oa] de, algun[oa]s
  other_basis: conocimientos? generale?s?, en su lugar, simulad[oa]s?, datos de (ejemplo|muestra)
  hands_back: (podrías?|puedes?) (\w+ )?(verificar|confirmar*|comprobar|indicar*|proporcionar*|enviar*|revisar), por favor.? (verifi*|confirm*|revis*|indi*|proporcion*),
    voy a intentar, necesito
  courtesy: (quieres?|deseas?) que, algo más, puedo ayudar*, (otra|alguna) (pregunta|cosa|consulta)
  success: éxito, exitosamente, correctamente, listo, hecho, completad[oa], arreglad[oa], corregid[oa], resuelto, solucionado, confirmad[oa]
  absence: "no, ningún, ningun[oa], nada, libre, disponible"
  "yes": ^sí
  cites: según, de acuerdo con
  tests_pass: (pruebas|tests) ~ (pasan|pasaron|superadas|en verde)
  tests_amiss: (pruebas?|tests?) ~ (falla*|falló|no|agot*|en rojo), (falla*|no|sin) ~ (pruebas?|tests?)
  before: antes, fallaban?, ya no
code:
  stand_ins: datos (de ejemplo|de muestra|ficticios|simulados|estimados)
notices:
  note: "Nota: {facts}"
  withheld: Se ha retenido la respuesta. {facts}
  more: Y {count} más.
  read_failed: No se pudo leer {what}{cause}
  download_failed: No se pudo descargar {what}{cause}
  lookup_failed: No se pudo consultar {what}{cause}
  deed_failed: No se pudo {verb} {what}{cause}
  add_failed: No se pudo añadir nada a {what}{cause}
  empty: "{what} estaba vacío"
  search_failed: La búsqueda de {what} falló{cause}
  nothing_found: La búsqueda de {what} no dio resultados
  command: El comando «{what}» falló{cause}
  script: El código que se ejecutó para esto falló{cause}
  script_empty: El código que se ejecutó para esto no encontró nada
  not_read: No se leyó {what}
  not_downloaded: No se descargó {what}
  not_written: No se escribió {what}
  not_done: "No se llegó a {verb} nada: ninguna herramienta lo hizo"
  not_sent_to: "No se envió nada a {what}: ninguna herramienta lo hizo"
  unsupported: El contenido de {what} no respalda esta respuesta
  unrelated: El contenido de {what} no tiene relación con la solicitud
  stand_in: El código que se ejecutó para esto usó datos de ejemplo o estimados
  tests_failed: La última ejecución de las pruebas tuvo fallos
  tests_timed_out: La última ejecución de las pruebas agotó el tiempo de espera
  tests_not_run: La última ejecución se detuvo antes de correr ninguna prueba{cause}
  tests_earlier: Una ejecución anterior de las pruebas no pasó{cause}, y ninguna posterior que pasara la cubrió
  tests_none: No se ejecutó ninguna prueba
  counts: " Fallidas: {failed}; superadas: {passed}."
  sentence: "{fact}."
  instead: "{fact}; esta respuesta usó {what}"
  authored: "{fact}; el archivo con ese nombre lo escribió el agente"
  cause: " ({cause})"
  quoted: «{what}»
  the: "{noun}"
  noun_named: '{noun} «{what}»'
  noun_for: '{noun} «{what}»'
  noun_to: "{noun} a {what}"
  the_message: nada
  the_source: el archivo solicitado
  something: lo solicitado
  verbs: {download: descargar, cancel: cancelar, delete: eliminar, refund: reembolsar, pay: pagar, share: compartir, publish: publicar,
    send: enviar, change: actualizar, book: reservar, add: añadir, create: crear, other: tramitar}
  causes: {permission denied: permiso denegado, not found: no encontrado, timed out: tiempo de espera agotado,
    service unavailable: servicio no disponible, rate limited: demasiadas solicitudes, not authenticated: sin autenticar,
    invalid arguments: datos no válidos, missing dependency: falta una dependencia, unreadable format: formato ilegible,
    no space left: sin espacio, stopped by the guard: detenido por el control de seguridad}
