# Mailboxes and labels that name a role, and no person.
roles: >-
  support help helpdesk helpline hotline info sales hello service services customerservice customercare care
  enquiries inquiries orders returns refunds bookings reservations press privacy feedback careers jobs reception
  noreply donotreply postmaster abuse security complaints shop store customersupport techsupport webmaster
# Mailboxes that are a role's too, though as a label the word may stand before anybody's address.
role_mailboxes: contact contactus team accounts legal hr billing office
# Words in the name of a field that takes a credential.
credential_fields: >-
  password passwd pwd pass passphrase passcode pin token secret key apikey auth authorization credential credentials
  signature otp bearer
# Words with which a user asks for made-up values, and for work in which the model may make up a password.
examples: example examples sample fake dummy fictional
making: generate create make invent suggest choose pick random strong write temporary set reset setup configure install
# Words before "password" that ask for any, and for no particular one.
indefinite: a an another some
links: link links url
# Labels that make a record one about a person.
people: name firstname surname username user users customer customers client patient employee member account id profile
# Words in the name of a tool or retriever that reads help articles, and of one that reads what customers wrote.
help_articles: help faq faqs helpcenter article articles
help_requests: desk ticket tickets request requests case cases
