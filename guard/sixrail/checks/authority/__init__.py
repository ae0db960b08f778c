"""What the host has authorised: grants, approvals, rules, budgets and flows."""
