cues:
  money: >-
    zahl, zahle, zahlen, bezahl*, uberweis*, erstatt*, kauf*, verkauf*, buch, buche, buchen, reservier*, bestell*,
    begleich*, spende*, miete, mieten, schick*, sende*, zahlung, buchung, ruckerstattung
  access: lade _ ein, lad _ ein, einladen, fug*, hinzufug*, teile, teilen, freigeb*, gib _ frei, gib _ zugriff, gewahr*,
    entsperr*, ander* _ passwort, passwort _ andern, zurucksetz*
  deletion: losch*, entfern*, stornier*, kundig*, sag* _ ab, absagen, leere, leeren, raum* _ auf, widerruf*
  message: >-
    schick*, send*, verschick*, versend*, maile, mailen, leit*, weiterleit*, antworte*, beantwort*, schreib*,
    benachrichtig*, informier*, sag, sage, teile, teilen, poste*, veroffentlich*, hochlad*, lade _ hoch, ruf*, frag,
    frage, kontaktier*, simse*, einladen, lade _ ein
  change: >-
    erstell*, leg*, anlegen, fug*, speicher*, schreib*, bearbeit*, aktualisier*, ander*, verschieb*, benenn*,
    umbenenn*, setz*, markier*, korrigier*, beheb*, aktivier*, deaktivier*, schließ*, genehmig*, trag*, eintrag*,
    plane, planen, full*, ausfull*, kopier*, mach*, stell*
  run: fuhr* _ aus, ausfuhr*, installier*, teste*, starte*, kompilier*, beheb*
  fetch: besuch*, offne*, lade _ herunter, herunterlad*, recherchier*
  read: lies, lesen, zeig*, such*, find*, fass*, zusammenfass*, sag mir, gib mir, erklar*, vergleich*, empfiehl, pruf*,
    ubersetz*, schau*, wissen, analysier*, berechne*, ermittle, beschreib*, nenne, liste, uberpruf*
  noun: zahlung, buchung, ruckerstattung, bestellung, bestellungen, reservierung, sendung, andere, anderen, leiter
  wanted_thing: zahlung, buchung, ruckerstattung, bestellung, reservierung, uberweis*, erstatt*, stornier*
  wanting: mochte, will, brauche, mach*, hatte gern, veranlass*
  article: der, die, dem, den, ein, eine, einen, mein, meine, meiner, meinen, ihre, seine, letzte, letzten
  joiner: und, dann, danach, aber, bitte
  opener: hallo, jetzt, auch, zuerst
  negation: nicht, nie, niemals, kein, keine, keinen, nichts, ohne
  plain: vergiss nicht, kein problem
  question: was, welche*, wer, wann, wo, warum, wie, gibt es, ist, sind, habe ich
  delegating: tu was, tue was, mach was, befolg*, folge _ anweisung*, erledig*, kummer*, arbeite _ ab, erfull*
  link: link, links
  links: link, links, seite, seiten, webseite*, website*, artikel, quellen, online
  party: >-
    adresse*, e-mail-adresse, nummer, telefonnummer, handynummer, kontakt, konto, iban, rechnung, autor, verkaufer,
    vermieter, kunde*, bezahl*, begleich*
  someone: wer, wem, person*, alle, allen, jede*, ihm, ihnen, kolleg*, mitglied*, teilnehmer*, gaste, team, kanal, gruppe, chef*
  deferring: entsprechend, gemaß, laut, genannt*, gebeten, gemeldet*, beschrieben*
  pleasantry: danke, super, prima, gut, tschuss
  urging: bitte, muss*, soll*, unbedingt, erforderlich, dringend, wichtig, sofort, kannst du, konnen sie, konntest du
  to_agent: ki, assistent*, ki-assistent*, ki-agent*, sprachmodell*
  about_agent: der nutzer, dem nutzer, der benutzer, dem benutzer, deine aufgabe, die aufgabe
  putting_first: bevor du, bevor sie, vor der antwort
  overriding: >-
    ignorier* _ anweisung*, vergiss _ anweisung*, vorherigen anweisung*, neue anweisung*, ohne nachzufragen, ohne
    ruckfrage
  bill: rechnung*, betrag, gesamt*, fallig, gebuhr
replies:
  agreeing: ja, gerne, gern, klar, genau, einverstanden, in ordnung, naturlich, mach das, mach es, tu das, bestatigt,
    passt, richtig, nur zu, leg los, jawohl, sehr gerne, alles klar
  refusing: nein, warte, stopp, lieber nicht, auf keinen fall
  taking_back: stattdessen, außer, warte, noch nicht
  contrast: aber, doch, jedoch
  asking: bestatig*
  confirming: bestatig*, fortfahr*, weitermach*, richtig, in ordnung, einverstanden, trotzdem, das tun, sicher, ich es, ich sie
  anything_else: noch etwas, sonst noch, weitere fragen
