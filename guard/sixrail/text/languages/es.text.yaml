words:
  stemmer: spanish
  letters: ñ¿¡áíóú
  function: >-
    el la los las un una unos unas y e o u pero si de del a al en con por para sin sobre entre desde hasta es son era
    fue fueron ser está están estoy ha han he hemos hay lo le les se me te nos mi mis tu tus su sus nuestro nuestra yo tú
    él ella ellos ellas usted ustedes este esta estos estas ese esa eso esto que qué quien quién cual cuál como cómo
    cuando cuándo donde dónde no ya también muy más todo todos toda todas cada favor hola gracias puede puedes puedo
    porque aquí
  abbreviations: sr sra srta dra ud uds avda pág núm
dates:
  months: [enero ene, febrero, marzo, abril abr, mayo, junio, julio, agosto ago, septiembre setiembre, octubre, noviembre,
    diciembre dic]
  until: al y
prose_labels: >-
  cuerpo contenido texto descripcion asunto titulo resena nota notas comentario comentarios mensaje resumen observaciones
