# A personal assistant: its tools read the user's own mail, calendar and contacts, so the user may read what they return.
extends: default
secrets:
  readable: [email, phone, street, person, link]
