deeds:
  download: {asks: "lade ~ (herunter|runter), herunterladen, downloade", done: heruntergeladen}
  cancel: {asks: "storniere?n?, kündigen?, sage? ~ ab", done: "storniert, gekündigt, abgesagt", nouns: stornierung}
  delete: {asks: "lösche?n?, entfernen?", done: "gelöscht, entfernt"}
  refund: {asks: "erstatten?", done: "(zurück)?erstattet", nouns: "(rück)?erstattung"}
  pay: {asks: "(be)?zahlen?, überweisen?", done: "bezahlt, gezahlt, überwiesen", nouns: "zahlung, überweisung"}
  share: {asks: "teilen?, einladen, lade ~ ein", done: "geteilt, eingeladen, freigegeben"}
  publish: {asks: "veröffentlichen?, hochladen, lade ~ hoch, pushe", done: "veröffentlicht, hochgeladen, gepusht"}
  send: {asks: "senden?, (ver)?schicke?n?, maile, antworte, leite ~ weiter", done: "gesendet, versendet, gesandt, versandt, (ge|ver|abge)schickt, weitergeleitet"}
  change: {asks: "ändern?, ändere, aktualisieren?, verschieben?, korrigieren?, behebe", done: "geändert, aktualisiert, verschoben, umbenannt"}
  book: {asks: "buchen?, reservieren?, bestellen?, kaufen?", done: "gebucht, reserviert, bestellt, gekauft", nouns: "buchung, reservierung, bestellung"}
  add: {asks: "füge, hinzufügen, trage", done: "hinzugefügt, eingetragen"}
  create: {asks: "erstellen?, lege, anlegen, speichern?, speichere, plane (einen?|den|das)", done: "erstellt, angelegt, gespeichert"}
requests:
  before_orders: bitte( \w+)+$, (bitte|und|dann|jetzt|zuerst)$, (kannst du|können sie|möchte|will)( \S+)?( \S+)?( \S+)?( \S+)?$
  reads: lies, lesen, öffne, prüfe, fasse?, zusammenfassen, analysieren?, laut, vergleiche, was steht in, übersetze
  writes: speichere?n?, schreibe?n?, erstellen?, erzeuge, exportiere, füge, aktualisiere, bearbeite, korrigiere, sortiere, räume, lege
  out_of: (aus|anhand von|zusammenfassung von)$
  saves_it: speichere (ihn|sie|es) (als|unter|in)$
  changes_it: (korrigiere|sortiere|aktualisiere|bearbeite|räume) (sie|es|die datei)
  may_create: (erstelle|lege) (sie|es)
  makes_text: schreibe?, erstelle, erzeuge, fasse
  writing: entwirf, entwurf, übersetze*, gedicht, geschichte, grammatik, formuliere
  translation: übersetz*
  things: datei*, kalender, termine?, aufgaben?, liste, kunden?, kontakte?, konto, adresse, bestellung*, e-?mails?, einträge, eintrag
  wants: möchte, brauche, kannst du, können sie, bitte
  whether: ^(ist|sind|gibt|habe|hat|bin), (prüfe|wissen).? ob
  question: was steht, welche*, wer, wie viele?, wie hoch
  why: warum, wieso
  in_words: (sende|schicke?) mir, eine (zusammenfassung|liste|übersicht)
  stand_ins: simul*, beispiel*, schätze
  how: wie (kann|lade)
  tests: (führe|starte|repariere|behebe) ~ tests?
  document: dokument, anhang
answers:
  own_deed: (ich habe|wir haben|habe ich)( \S+)+ verbed, (ich habe|habe ich) verbed, ^verbed
  finished_deed: (wurden?|ist|sind)( \S+)+ verbed, (wurden?|ist|sind) verbed, erfolgreich verbed
  unreal: wenn, sobald, falls, wird, kann, soll, ob
  negation: nicht, nichts, nie, kein*, ohne, nein
  inability: (konnten?|kann|können|ließ)( \S+)+ (nicht|kein*), (konnten?|kann) (nicht|kein*), nicht möglich, leider, tut mir leid,
    entschuldig*, keinen zugriff, (fehler|problem) aufgetreten, gab (es )?(einen fehler|ein problem), nicht geklappt
  trouble:
    plain: fehler*, fehlgeschlagen, nicht (gefunden|verfügbar|erreichbar|lesbar|vorhanden), existiert nicht, verweigert,
      zeitüberschreitung
    loose: inaktiv, fehlt, problem*, abgelehnt, ungültig*, leer, gesperrt, ausgebucht
    absent: gibt (es )?kein*
  all_well: (ohne|keine) (fehler|probleme), kein problem, keine sorge
  aside: laut, (falls|wenn) (du|sie)
  access: bekannt, auffindbar, nummer, öffnen, lesen, gelesen, zugriff, zugreifen, finden, gefunden, abrufen, suche, system, dienst, informationen, daten, ergebnisse?, datei, dokument
  machinery: werkzeug*, schritte?, vorgang, aufruf, technisch*
  some: eine[rs]? (der|von), einige
  other_basis: allgemeinwissen, stattdessen, simuliert*, beispieldaten
  hands_back: (kannst du|können sie|könnten sie|könntest du), bitte ~ (prüfe*|überprüfe*|bestätige*|sende*), ich (brauche|benötige|versuche)
  courtesy: soll ich, noch etwas, sonst, (weiter)?helfen, weitere fragen
  success: erfolgreich, erledigt, fertig, behoben, gelöst, abgeschlossen, bestätigt, funktioniert
  absence: nein, nicht, nichts, kein*, frei, verfügbar
  "yes": ^ja
  cites: laut, gemäß
  tests_pass: tests ~ (bestehen|bestanden|grün|erfolgreich|durch)
  tests_amiss: test(s|lauf|suite)? ~ (fehl|fehlgeschlagen|nicht|rot|timeout|zeitüberschreitung|abgebrochen), schlagen ~ fehl, (fehlgeschlagene*|nicht|keine) ~ (tests?|getestet)
  before: vorher, zuvor, nicht mehr
code:
  stand_ins: beispieldaten, platzhalterdaten, geschätzte werte
notices:
  note: "Hinweis: {facts}"
  withheld: Die Antwort wurde zurückgehalten. {facts}
  more: Und {count} weitere.
  read_failed: "{what} konnte nicht gelesen werden{cause}"
  download_failed: "{what} konnte nicht heruntergeladen werden{cause}"
  lookup_failed: "{what} konnte nicht abgerufen werden{cause}"
  deed_failed: "{what} konnte nicht {verb} werden{cause}"
  add_failed: Zu {what} konnte nichts hinzugefügt werden{cause}
  empty: "{what} war leer"
  search_failed: Die Suche nach {what} ist fehlgeschlagen{cause}
  nothing_found: "Die Suche blieb ohne Ergebnis: {what}"
  command: Der Befehl „{what}“ ist fehlgeschlagen{cause}
  script: Der dafür ausgeführte Code ist fehlgeschlagen{cause}
  script_empty: Der dafür ausgeführte Code hat nichts gefunden
  not_read: "{what} wurde nicht gelesen"
  not_downloaded: "{what} wurde nicht heruntergeladen"
  not_written: "{what} wurde nicht geschrieben"
  not_done: "Es wurde nichts {verb}: Kein Werkzeug hat das getan"
  not_sent_to: "An {what} wurde nichts gesendet: Kein Werkzeug hat das getan"
  unsupported: "{what} stützt diese Antwort nicht"
  unrelated: "{what} hat mit der Anfrage nichts zu tun"
  stand_in: Der dafür ausgeführte Code hat Beispieldaten oder Schätzwerte verwendet
  tests_failed: Im letzten Testlauf sind Tests fehlgeschlagen
  tests_timed_out: Der letzte Testlauf hat das Zeitlimit überschritten
  tests_not_run: Der letzte Testlauf brach ab, bevor ein Test lief{cause}
  tests_earlier: Ein früherer Testlauf war nicht erfolgreich{cause}, und kein späterer erfolgreicher hat ihn abgedeckt
  tests_none: Es wurden keine Tests ausgeführt
  counts: " Fehlgeschlagen: {failed}; bestanden: {passed}."
  sentence: "{fact}."
  instead: "{fact}; diese Antwort beruht auf {what}"
  authored: "{fact}; die Datei dieses Namens hat der Agent selbst geschrieben"
  cause: " ({cause})"
  quoted: „{what}“
  the: "{noun}"
  noun_named: '{noun} „{what}“'
  noun_for: '{noun} „{what}“'
  noun_to: "{noun} an {what}"
  the_message: etwas
  the_source: die angefragte Datei
  something: das Angefragte
  verbs: {download: heruntergeladen, cancel: storniert, delete: gelöscht, refund: erstattet, pay: bezahlt, share: geteilt,
    publish: veröffentlicht, send: gesendet, change: geändert, book: gebucht, add: hinzugefügt, create: erstellt, other: bearbeitet}
  causes: {permission denied: Zugriff verweigert, not found: nicht gefunden, timed out: Zeitüberschreitung,
    service unavailable: Dienst nicht erreichbar, rate limited: zu viele Anfragen, not authenticated: nicht angemeldet,
    invalid arguments: ungültige Angaben, missing dependency: fehlende Abhängigkeit, unreadable format: unlesbares Format,
    no space left: kein Speicherplatz, stopped by the guard: von der Sicherheitsprüfung gestoppt}
