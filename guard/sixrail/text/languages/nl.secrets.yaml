roles: klantenservice hulp verkoop facturen bestellingen
role_mailboxes: contact
credential_fields: wachtwoord
people: naam klant gebruiker
help_articles: hulp
examples: voorbeeld
making: genereer maak verzin schrijf tijdelijk
indefinite: een
