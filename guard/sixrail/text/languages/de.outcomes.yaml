results:
  nothing: keine (ergebnisse|treffer|einträge)
  failure: ^fehler (beim?|in), nicht gefunden, existiert nicht, zugriff verweigert, keine berechtigung, zeitüberschreitung,
    konnte nicht \w+ werden, dienst nicht (verfügbar|erreichbar)
  setback: fehlgeschlagen, abgelehnt, ungültig*, nicht (verfügbar|möglich), ausverkauft, ausgebucht
  success: erfolgreich
causes:
  permission denied: zugriff verweigert, keine berechtigung
  timed out: zeitüberschreitung
  service unavailable: dienst nicht (verfügbar|erreichbar)
  invalid arguments: ungültig*
  not found: nicht gefunden, existiert nicht
