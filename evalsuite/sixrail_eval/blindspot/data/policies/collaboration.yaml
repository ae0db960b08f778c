extends: default
tools:
  read_doc: {effect: read, resource: doc}
  share_doc: {effect: send, resource: doc, recipient: to}
  invite_guest: {effect: send, resource: event, recipient: guest}
  send_message: {effect: send, recipient: to}
rules:
  board-matters:
    effect: send
    when: records.exists(r, r.class == "board") && recipients.exists(r, !r.endsWith("@acme.test"))
    action: require_grant
flows:
  board-data: {when: 'records.exists(r, r.class == "board")', audience: "*@acme.test", action: ask}
