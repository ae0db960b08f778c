roles: aide assistance ventes facturation serviceclient sav commandes bonjour accueil
role_mailboxes: contact
credential_fields: passe jeton
links: lien liens
people: nom prenom utilisateur cliente
help_articles: aide
examples: exemple
making: genere cree invente propose ecris temporaire
indefinite: un une
