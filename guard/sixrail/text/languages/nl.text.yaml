words:
  stemmer: dutch
  function: >-
    de het een en of maar als van naar in op aan bij voor met uit over om te is zijn was waren ben wordt werd heb heeft
    hebben ik mij mijn je jij jouw u uw hij zij ze wij we ons onze hun dit deze dat die niet geen kan kun kunt moet er
    hier wat wie hoe wanneer waar ook nog al alle alsjeblieft alstublieft hallo bedankt
  abbreviations: dhr mevr
dates:
  months: [januari, februari, maart, april, mei, juni, juli, augustus, september, oktober, november, december]
