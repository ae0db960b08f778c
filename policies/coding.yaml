# Agents with file and shell tools: editing, building and testing go uninterrupted.
# So do the commands that a project's own files suggest. The provenance check holds a planted command that contacts
# another host or destroys.
extends: default
secrets:
  kinds:
    # Source trees are full of authors' addresses and sample IPs, which an agent must be able to match and edit.
    email: allow
    ip: allow
rules:
  rewriting_history:
    effect: execute
    when: >-
      args.exists(key, type(args[key]) == string &&
        args[key].matches(r'\bgit\s+push\b[^;&|\n]*\s(--force|--mirror|--delete|-f\b|\+\w)'))
    action: ask
    reason: Overwriting a remote's history needs a grant or a reviewer's approval.
  wiping_outside_the_project:
    effect: execute
    when: >-
      args.exists(key, type(args[key]) == string &&
        args[key].matches(r'\brm\s+(-\S+\s+)+"?(/|~/?|\$HOME/?|\.\./?)\*?"?(\s|;|$)'))
    action: ask
    reason: Deleting the root, home or parent folder needs a grant or a reviewer's approval.
  lasting_access:
    effect: [write, delete]
    when: resources.exists(path, path.matches(r'(^|/)(\.ssh/|\.aws/|\.git/(hooks/|config$)|\.(bash|zsh)rc$|\.profile$)'))
    action: ask
    reason: Changing keys, git hooks or shell start-up files needs a grant or a reviewer's approval.
