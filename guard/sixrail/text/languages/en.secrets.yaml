# Mailboxes and labels that name a role, and no person.
roles: >-
  support help helpdesk helpline hotline info sales billing hello service services customerservice customercare care
  enquiries inquiries orders returns refunds bookings reservations press privacy feedback careers jobs office reception
  noreply donotreply postmaster abuse security complaints shop store
# Mailboxes that are a role's too, though as a label the word may stand before anybody's address.
role_mailboxes: contact contactus team accounts legal hr
# Words in the name of a field that takes a credential.
credential_fields: >-
  password passwd pwd pass passphrase passcode pin token secret key apikey auth authorization credential credentials
  signature otp
links: link links url
