"""The kinds of value that are detected by default."""

DOCUMENT_KINDS = ("passport", "licence", "national_id", "bank_account", "medical_record")
KINDS = ("email", "phone", "card", "iban", "ssn", "ip", "credential", *DOCUMENT_KINDS, "birth_date", "street")
