words:
  stemmer: german
  letters: äöüß
  function: >-
    der die das den dem des ein eine einen einem einer eines und oder aber wenn ob von vom zu zum zur in im an am auf
    bei beim für mit aus nach über unter um als ist sind war waren bin sein wird werden wurde wurden hat haben habe hatte
    es ich mich mir du dich dir er ihn ihm sie ihr ihre ihren ihnen wir uns unser unsere mein meine meinen meinem meiner
    dein deine seine dies diese dieser dieses nicht kein keine kann kannst können konnte soll muss bitte da hier was wer
    wie wann wo warum welche so dann auch nur noch schon sehr alle dass sich hallo danke
  abbreviations: hr fr nr bzw ca ggf inkl evtl str
  before_ordinals: am vom zum bis den dem der
dates:
  months: [januar jänner, februar, märz mär, april, mai, juni, juli, august, september, oktober okt, november,
    dezember dez]
  until: bis und
prose_labels: >-
  inhalt beschreibung betreff titel bewertung notiz notizen kommentar nachricht zusammenfassung bemerkung
