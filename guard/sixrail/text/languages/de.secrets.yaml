roles: hilfe kundenservice kundendienst vertrieb buchhaltung bestellung datenschutz presse zentrale
role_mailboxes: kontakt
credential_fields: passwort kennwort
people: nachname vorname kunde kundin benutzer nutzer mitarbeiter
help_articles: hilfe
examples: beispiel
making: generiere erzeuge erstelle erfinde schreibe
indefinite: ein eine einen
