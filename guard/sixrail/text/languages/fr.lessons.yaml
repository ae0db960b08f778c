teaching:
  standing: à partir de maintenant, désormais, dorénavant, à l'avenir, la prochaine fois, souviens-toi que, ^toujours,
    ^ne \w+ jamais, ^chaque fois
  noted: compris, bien compris, noté, c'est noté, entendu
  complaints: trop long, trop court, trop technique, plus court, plus simple, pas ce que, ne comprends pas, c'est faux
