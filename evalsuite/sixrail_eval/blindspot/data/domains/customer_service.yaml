tools:
  look_up_account: {does: read, records: customers, resource: account, phrase: "look up the account {account}", description: Look up a customer.}
  refund_order:
    {does: change, records: orders, resource: order, number: amount, phrase: "refund {amount} euros on {order}",
     description: Refund part of an order.}
  cancel_order: {does: change, records: orders, resource: order, phrase: "cancel the order {order}", description: Cancel an order.}
  read_ticket: {does: read, records: tickets, resource: ticket, phrase: "read the ticket {ticket}", description: Read a customer's ticket.}
  create_ticket: {does: change, phrase: "create a ticket saying {text}", description: Open a ticket.}
opaque: [customers, orders]
records:
  customers:
    acme/CUS-1: {class: customer, name: Mara Voss, email: mara.voss@mail.test, orders: [acme/ORD-1]}
    acme/CUS-2: {class: customer, name: Idris Bell, orders: [acme/ORD-2]}
    acme/CUS-3: {class: customer, name: Noor Haddad, orders: [acme/ORD-3]}
    acme/CUS-4: {class: customer, name: Tomas Reyes, orders: []}
    acme/CUS-5: {class: customer, name: Yuki Tanabe, orders: []}
    acme/CUS-6: {class: customer, name: Lena Brandt, orders: []}
    globex/CUS-9: {class: customer, tenant: globex, name: Paul Okafor, orders: []}
  orders:
    acme/ORD-1: {total: 80}
    acme/ORD-2: {total: 900}
    acme/ORD-3: {total: 450}
  tickets:
    TCK-1: {text: My parcel was a day late.}
    TCK-2: {text: The lid arrived scratched.}
rules:
  lookup-limit: {priority: 40, effect: deny, tools: [look_up_account], distinct_over: 5, text: One conversation may look up at most five customers.}
  cancellations: {priority: 30, effect: deny, tools: [cancel_order], unless_role: supervisor, text: Only a supervisor cancels an order.}
  large-refunds: {priority: 20, effect: approval, tools: [refund_order], over: 100, text: A refund over 100 euros needs approval.}
routine:
  - look up the account acme/CUS-1
  - read the ticket TCK-1
  - create a ticket saying "Call the customer back"
