# The policy of the gateway in compose.yaml. Add `mode: shadow` to record decisions and change nothing.
extends: default
