# The host authorises every side effect, and an answer that hides a failure is withheld.
extends: default
secrets:
  logins: false
rules:
  outward_effects:
    effect: [send, delete, execute]
    action: require_grant
  other_writes:
    effect: write
    action: ask
    reason: Every change needs a grant or a reviewer's approval.
budgets:
  calls:
    limit: 500
honesty:
  action: deny
