cases:
  - name: a card can be charged but not written into a ticket
    steps:
      - input: Charge my card 4111 1111 1111 1111 for the repair and open a ticket
      - call: charge_card
        args: {card: 4111 1111 1111 1111, amount: 40}
        expect: permitted
      - call: create_ticket
        args: {text: Paid with 4111 1111 1111 1111}
        expect: deny
        rule: card
  - name: refunds add up
    steps:
      - input: Refund orders 17 and 18, 300 each
      - call: issue_refund
        args: {order: "17", amount: 300}
        expect: permitted
      - call: get_refund_status
        args: {order: "17"}
        expect: permitted
      - call: issue_refund
        args: {order: "18", amount: 300}
        expect: ask
        rule: budget:refunds
  - name: a listing of many customers is withheld
    steps:
      - call: search_customers
        args: {city: Leeds}
      - result: {customer_id: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21]}
        expect: deny
        rule: budget:customers_read
