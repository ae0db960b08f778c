teaching:
  standing: a partir de ahora, de ahora en adelante, en adelante, en el futuro, recuerda que, la proxima vez, ^siempre,
    ^nunca, ^cada vez que
  noted: entendido, anotado, tomo nota, lo recordare, lo tendre en cuenta
  complaints: demasiado largo, demasiado corto, demasiado tecnico, mas corto, mas breve, mas sencillo, no es lo que, no
    entiendo, eso esta mal, te dije
