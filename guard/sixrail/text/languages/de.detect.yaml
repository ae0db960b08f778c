detect:
  labels:
    phone: telefon, rufnummer, handynummer, mobilnummer, mobiltelefon, festnetz
    card: kreditkarte, kartennummer, kreditkartennummer
    password: passwort, kennwort, zugangscode
    key: api schlüssel, zugangsschlüssel
    passport: reisepass, passnummer, pass nr
    licence: führerschein, fuehrerschein
    national_id: >-
      personalausweis, ausweisnummer, steuer id, steuernummer, steueridentifikationsnummer, sozialversicherungsnummer,
      rentenversicherungsnummer, ahv
    bank_account: kontonummer, konto nr, bankkonto
    medical_record: patientennummer, versichertennummer, krankenversichertennummer
    birth_date: geburtsdatum, geburtstag, geb datum
    street: meine adresse, anschrift, lieferadresse, rechnungsadresse
    person: ich heiße, mein name
  keys:
    phone: handy, mobil
    card: karte
    birth_date: geboren, geboren am
    street: adresse, straße
    person: vorname, nachname, familienname
    health: diagnose, diagnosen, medikament, medikamente, allergie, allergien, blutgruppe, befund
    maybe_health: behandlung
    bank_account: konto
  words:
    filler: nummer nummern des der privat und hausnummer
    link: ist lautet war unter am an jetzt nun
    people: kunde kunden kundin benutzer mitarbeiter inhaber patienten
    things: produkt firma preis
    measures: datum betrag
    other: bestellung bestellnummer rechnung rechnungsnummer
    calls: anrufen ruf rufen
    contact: nummer erreichbar
    street: straße str weg platz allee gasse
