roles: assistenza supporto aiuto vendite ordini prenotazioni servizioclienti
role_mailboxes: contatti
credential_fields: chiave
links: collegamento
