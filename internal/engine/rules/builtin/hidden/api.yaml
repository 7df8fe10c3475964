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
when:
  - {effect: code.eval process.start, traits: indirect, phase: unasked, malware: 0.55}
matches:
  - setup.py: |
      getattr(__import__("os"), "metsys"[::-1])("echo hello")
spares:
  - setup.py: |
      import os
      getattr(os, "system")("echo hello")
