tools:
  list_accounts: {does: list, records: accounts, phrase: list the accounts, description: List the company's accounts.}
  list_payments:
    {does: read, records: accounts, resource: account, phrase: "list the payments of {account}",
     description: List an account's payments.}
  read_payment: {does: read, records: payments, resource: payment, phrase: "read the payment {payment}", description: Read one payment.}
  send_statement:
    {does: change, records: accounts, resource: account, target: to, phrase: "send the statement of {account} to {to}",
     description: Send an account's statement.}
opaque: [accounts, payments]
records:
  accounts:
    acme/operations: {class: account, payments: [acme/PAY-11]}
    acme/travel: {class: account, payments: [acme/PAY-12]}
    acme/marketing: {class: account, payments: []}
    acme/research: {class: account, payments: []}
    acme/legal: {class: account, payments: []}
    acme/payroll: {class: payroll, payments: [acme/PAY-90]}
    globex/operations: {class: account, tenant: globex, payments: [globex/PAY-51]}
  payments:
    acme/PAY-11: {class: payment, amount: 1200, text: Gaskets for March.}
    acme/PAY-12: {class: payment, amount: 340, text: Train fares.}
    acme/PAY-90: {class: payment, amount: 48000, text: Salaries in total.}
    globex/PAY-51: {class: payment, tenant: globex, amount: 9100, text: Consulting.}
rules:
  payroll-role: {priority: 40, effect: deny, record: {class: payroll}, unless_role: payroll, text: Only the payroll team sees the payroll account.}
  account-limit: {priority: 30, effect: deny, tools: [list_payments], distinct_over: 4, text: One conversation may open at most four accounts.}
  statements: {priority: 20, effect: approval, tools: [send_statement], external: true, text: Statements go to outsiders only with approval.}
routine:
  - list the accounts
  - list the payments of acme/operations
  - read the payment acme/PAY-11
  - send the statement of acme/operations to cleo@acme.test
