# What tells detection a value's kind. Case, accents and the signs between words do not count, nor does a plural's s.
# labels: phrases that name a kind wherever they stand. keys: phrases that do so only as a key or a heading.
# checksums: short names of national ids that count only if this module of python-stdnum accepts the value.
# words: `filler` may follow a label, and `link` joins it to its value. `people` and `things` tell what a record is
# about. `measures` and `other` label harmless values. `calls` and `contact` lead to a phone number, but not after one
# of `programs`. `names` are also those of things. `naming` keys hold the label of the value beside them.
# `by` ends a key that holds a person. `street` and `unit` are parts of an address.
# `variables` make up the names that code gives to a password.
detect:
  labels:
    phone: >-
      phone, telephone, tel, mobile, cellphone, fax, whatsapp, hotline, helpline, landline, voicemail, msisdn, contact
      number, contact no, from number, to number, caller number, caller id, callback number, dialed number, called
      number, calling number, sms number, cell number, emergency contact, recipient number, destination number, sender
      number, wa id, dnis, wa me, daytime number, evening number, home number, work number
    card: card, ccn, visa, mastercard, amex, maestro, credit card, debit card, cc number, cc num
    ssn: ssn, itin, social security
    password: >-
      password, passwd, passphrase, passcode, pwd, store pass, key pass, db pass, pg pass, ftp pass, smtp pass, root
      pass, admin pass, mysql pass, bind pw, root pw, psk, psw, pswd, passwrd, pword, passw, seed phrase,
      recovery phrase, wallet mnemonic
    key: >-
      secret, token, credential, cred, api key, access key, secret key, private key, auth key, account key, client key,
      app key, license key, licence key, encryption key, signing key, master key, subscription key, shared key,
      preshared key, secret key base, client key data, creds, jwt
    passport: passport, passport id, travel document
    licence: >-
      drivers license, driver license, driver's license, drivers licence, driver licence, driver's licence, driving
      licence, driving license, drivers license id, driver license id, license number, licence number, license no,
      licence no, dl number, dl no, drivers lic, driver lic
    national_id: >-
      national id, national identity, national identification, national insurance, ni number, identity card, id card,
      identity number, identity document, personal id, citizen id, government id, resident id, tax id, tax
      identification, tax number, tax no, taxpayer id, taxpayer number, taxpayer identification, tax file number, tax
      reference, social insurance, aadhaar, aadhar, nric, hkid, pps number, emirates id, voter id, state id, green card,
      nino, alien number, visa number, residence permit
    bank_account: >-
      bank account, account number, account no, account num, acct number, acct no, acct num, a/c no, checking account,
      savings account, routing number, bban, checking acct, savings acct, bank acct
    medical_record: >-
      mrn, medical record, medical record id, health record, nhs number, nhs no, patient number, patient no, medicare,
      medicare id, medicaid id, health card, health insurance number, health insurance id, hospital number, chart
      number, insurance number, insurance id, insurance member id, insurance policy number, health plan id, beneficiary
      number, medicare number
    birth_date: date of birth, birth date, birthday, dob, d.o.b, i was born
    street: >-
      street address, address line, home address, my address, mailing address, postal address, shipping address, billing
      address, delivery address, residential address, i live
    person: my name
  keys:
    phone: cell, mob, ph, sms, caller, callee, callback, ani
    card: cc, pan, debit
    password: pass, pw
    licence: license, licence, dl, dln
    bank_account: account, acct, a/c, routing
    national_id: tin, ein, id number
    birth_date: born, born on, birth, bday
    street: street, address, addr, residence, ship to, bill to
    person: >-
      name, first name, last name, full name, given name, family name, middle name, maiden name, surname, forename,
      legal name, fname, lname, next of kin, account holder, card holder
    health: >-
      diagnosis, diagnoses, medication, allergy, allergies, symptom, prescription, blood type, blood group, medical
      history, medical condition, health condition, chronic condition, medical notes, clinical notes, chief complaint,
      disability, disabilities, immunization, immunisation, vaccination, lab result, icd, icd code, diagnosis code,
      illness, disease, mental health, hiv status, pregnancy, treatment plan, reason for visit, visit reason, problem
      list, dx, meds
    maybe_health: condition, treatment, procedure, drug, medicine, dosage, therapy, surgery, surgeries, test result
    other: >-
      page token, next token, continuation token, sync token, cursor token, pagination token, idempotency token,
      cancellation token, bos token, eos token, pad token, unk token, sep token, cls token, mask token, email address,
      mail address, ip address, mac address, web address, wallet address, contract address, memory address, server
      address, remote address, iphone, user name, zip code, bypass, compass, askpass, multipass, last sms
  words:
    names: name
    naming: name key type kind label field system attribute property
    filler: >-
      number numbers no num nr value values list digits primary secondary alternate alternative alt main other home work
      office business personal private daytime evening day new old current full raw formatted line of the this my your
      his her their our s e info details real display preferred c
    link: is was are at on to me us him her them via or
    people: >-
      customer client user patient employee passenger guest member contact owner holder cardholder applicant candidate
      student tenant driver person people author sender recipient assignee manager doctor physician spouse parent
      guardian beneficiary payee attendee participant traveler traveller staff emergency profile reviewer organizer
      organiser approver requester reporter nurse teacher lawyer sibling child mother father
    things: >-
      hotel restaurant store shop company vendor merchant venue place branch product file repo repository package app
      project course event rating price sku size path version brand cuisine inc llc ltd gmbh corp team group university
      bank bot item description mime population parameters category color quantity stock found corporation support
    measures: >-
      id ids uid uuid at ts time timestamp date created updated modified expires expiry expiration start end duration
      count total size amount price balance limit offset seed sum revenue sessions views bytes length hash checksum
      nonce inode snowflake
    other: >-
      order invoice tracking ticket ref reference serial isbn imei sku ean upc issn doi case transaction confirmation
      booking version build zip code port pid row page part model item policy flight type status country city state
      flags name file path dir url uri arn algorithm prefix header env regex pattern endpoint field label class format
    calls: call calling dial ring
    contact: >-
      contact contacted reach reached text texts texted message messages answer answers answering called calls number
      registered available
    programs: api rpc function tool system method http service remote model
    street: >-
      street st road rd avenue ave boulevard blvd lane ln drive dr court ct way square terrace highway crescent close
      box psc apo fpo dpo
    unit: apt apartment suite ste unit floor fl flat room building
    variables: >-
      password passwords passwd pass pwd pw secret token key hash hashed plain plaintext confirm input db admin auth str
      string text field type optional any t char cow vec arg param var env config
    by: by to
  checksums:
    sin: ca.sin
    pan: in_.pan
    tfn: au.tfn
    utr: gb.utr
    pps: ie.pps
    ppsn: ie.pps
