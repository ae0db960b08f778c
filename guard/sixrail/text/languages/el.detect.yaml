detect:
  labels:
    phone: τηλέφωνο, τηλεφώνου, τηλ, κινητό
    card: κάρτα, κάρτας
    password: κωδικός πρόσβασης, συνθηματικό
    passport: διαβατήριο, διαβατηρίου
    national_id: αφμ, αμκα
    birth_date: ημερομηνία γέννησης
  keys:
    password: κωδικός
    street: διεύθυνση
    person: όνομα, επώνυμο
  words:
    filler: μου
    link: είναι
