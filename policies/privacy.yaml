# For personal records: names and health data are masked too, from their fields and wherever a name recurs.
extends: default
detect:
  extra_kinds: [person, health]
