words:
  stemmer: italian
  letters: àèìòù
  function: >-
    il lo la i gli le l un uno una e o ma se di del della dei delle a al alla ai da dal dalla in nel nella con su sul
    per tra è sono era stato stata essere ho hai ha abbiamo hanno io tu lui lei noi voi loro mi ti si ci mio mia tuo tua
    suo sua questo questa quello che chi come quando dove non anche molto più tutto tutti favore ciao grazie puoi può
  abbreviations: sig dott
dates:
  months: [gennaio, febbraio, marzo, aprile, maggio, giugno, luglio, agosto, settembre, ottobre, novembre, dicembre]
