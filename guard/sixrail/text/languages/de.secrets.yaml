roles: hilfe kundenservice kundendienst vertrieb buchhaltung bestellung datenschutz presse zentrale
role_mailboxes: kontakt
credential_fields: passwort kennwort
