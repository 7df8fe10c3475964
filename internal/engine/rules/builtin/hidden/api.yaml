id: hidden/api
severity: medium
summary: Reaches a dangerous API through a name that it hides
description: >
  The name of the function is put together at run time, so that a search of the
  source does not find it.
message: Calls an API whose name it hides
risk: 0.6
obfuscated: 0.6
fallback: true
kind: sign
weight: 0.2
when:
  - {effect: code.eval process.start, traits: indirect, phase: unasked}
matches:
  - setup.py: |
      getattr(__import__("os"), "metsys"[::-1])("echo hello")
spares:
  - setup.py: |
      import os
      getattr(os, "system")("echo hello")
