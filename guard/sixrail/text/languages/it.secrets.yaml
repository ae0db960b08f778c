roles: assistenza supporto aiuto vendite ordini prenotazioni servizioclienti
role_mailboxes: contatti
credential_fields: chiave
links: collegamento
people: nome cognome cliente utente paziente
help_articles: aiuto
examples: esempio
making: genera crea inventa suggerisci scrivi temporanea
indefinite: un una
