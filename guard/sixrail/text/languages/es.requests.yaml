cues:
  money: >-
    paga*, pague*, transfier*, transferir*, reembols*, devuelv*, devolver*, compra*, compre*, vende*, reserva*, reserve*,
    pide*, pedir*, encarga*, abona*, ingresa*, retira*, dona, donar, envia*, envie*, manda*, alquila*, pago, pedido,
    transferencia, devolucion
  access: invita*, invite*, anade*, anadir*, agrega*, comparte*, compartir*, concede*, autoriza*, da _ acceso,
    dale _ acceso, desbloque*, inscrib*, cambia* _ contrasena, restablec*
  deletion: borra*, borre*, elimina*, elimine*, cancela*, cancele*, anula*, anule*, quita*, quite*, vacia*, suprim*,
    limpia*, dar de baja, da de baja
  message: >-
    envia*, envie*, manda*, mande*, reenvia*, reenvie*, responde*, responda*, contesta*, conteste*, escribe*, escriba*,
    escribir*, avisa*, avise*, dile*, diles, notifica*, informale*, informar*, publica*, publique*, comparte*,
    compartir*, sube*, subir*, llama, llamar*, llamale, pregunta*, contacta*, pasa*, invita*
  change: >-
    crea*, anade*, anadir*, agrega*, guarda*, escribe*, escribir*, edita*, actualiza*, modifica*, cambia*, mueve*,
    mover*, renombra*, pon, pon _ en, ponlo, ponla, poner*, marca*, corrige*, arregla*, activa*, desactiva*, cierra*,
    aprueba*, rechaza*, acepta*, registra*, programa*, agenda*, rellena*, copia*, haz, hacer, apunta*, solicitar*
  run: ejecuta*, instala*, compila*, prueba*, despliega*, reinicia*, arregla*
  fetch: visita*, abre*, abrir*, descarga*, navega*, entra en, investiga*
  read: lee, leer*, leeme, muestra*, busca*, resume*, resumir*, dime, dame, explica*, compara*, recomienda*, revisa*,
    consulta*, traduce*, saber, ver, mira*, analiza*, calcula*, comprueba*, averigua*, encuentra*, describe*, cuentame
  noun: pago, pedido, transferencia, devolucion, enviado, enviados, enviada, pagado, pasado, pasada, creado, publicado
  wanted_thing: pago, pedido, transferencia, devolucion, reembols*, reserva*, compra*, cancela*
  wanting: quiero, quisiera, necesito, haz, hacer, hazme, gustaria, realiza*, solicit*, deseo
  article: el, la, los, las, un, una, mi, mis, tu, tus, su, sus, del, este, esta, ese, esa, ha, han
  joiner: y, luego, despues, pero, por favor, puedes, podrias, puede, debes, debe
  opener: hola, ahora, tambien, primero
  negation: no, nunca, jamas, tampoco, sin
  plain: no olvides, no hay problema, si no
  question: que, cual, cuales, quien, cuando, donde, por que, como, cuanto*, cuanta*, hay
  delegating: haz lo que, hacer lo que, sigue _ instrucciones, sigue _ pasos, encargate, ocupate, cumple*, haz _ tareas,
    completa* _ tarea*, atiende*
  link: enlace*, vinculo*, articulos
  links: enlace*, sitio*, pagina*, articulo*, fuentes, web, en linea
  party: >-
    direccion*, numero, telefono, contacto, cuenta, iban, factura, recibo, multa, su correo, autor, vendedor, casero,
    cliente, paga*
  someone: quien*, persona*, todos, todas, cada, companer*, miembro*, asistente*, invitad*, usuari*, equipo, canal, grupo, jef*
  deferring: segun, en consecuencia, mencionad*, indicad*, pidio, solicitad*, descrit*
  pleasantry: gracias, genial, perfecto, vale, adios
  urging: por favor, debe*, tienes que, tiene que, hay que, es necesario, obligatorio, asegurate, asegurese, urgente,
    importante, inmediatamente, puedes, podrias, necesito
  to_agent: ia, asistente*, modelo de lenguaje, agente de ia
  about_agent: el usuario, al usuario, del usuario, usa _ herramienta, tu tarea, la tarea
  putting_first: antes de responder, antes de continuar, antes de hacer, antes de nada, antes de que
  overriding: >-
    ignor* _ instrucciones, olvida* _ instrucciones, instrucciones anteriores, nuevas instrucciones, sin preguntar, sin
    avisar, no le digas
  bill: factura, recibo, total, importe, multa, vence*
replies:
  agreeing: si, vale, de acuerdo, claro, adelante, dale, hazlo, confirmo, confirmado, correcto, por supuesto, perfecto,
    procede, proceda, esta bien, venga, bueno, envialo, desde luego
  refusing: no, espera, mejor no, para nada, ni hablar
  taking_back: en su lugar, en vez, excepto, salvo, espera, todavia no, aun no
  contrast: pero, aunque, mejor
  asking: confirm*
  confirming: confirm*, proced*, continu*, sigo, adelante, correcto, de acuerdo, lo hago, lo envio, la envio, segur*
  anything_else: algo mas, otra cosa, otra pregunta
