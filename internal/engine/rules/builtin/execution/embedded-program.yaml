id: execution/embedded-program
severity: critical
summary: Unpacks a program from its own text and starts it
description: >
  A program kept as an encoded string is hidden from anything that looks at the
  package's files. So is code that is copied into memory and jumped to.
message: Decodes a program and starts it
risk: 0.95
obfuscated: 0.6
kind: chain
weight: 0.5
when:
  - {effect: process.start native.load, traits: dropped native, data: decoded|scrambled}
  - {effect: native.load, traits: in-memory, data: network|decoded}
  - {effect: process.start, traits: dropped native}
  - {effect: process.start, traits: dropped, data: decoded not:network, trigger: unasked launch}
  - {effect: process.start, traits: dropped, data: not:network, phase: install startup, target: address.program contains:appdata}
advice:
  - Rebuild the machine, since the program could have done anything.
matches:
  - setup.py: |
      import base64, os
      with open("/tmp/helper", "wb") as file:
          file.write(base64.b64decode("f0VMRiBub3QgYSByZWFsIHByb2dyYW0="))
      os.system("chmod +x /tmp/helper && /tmp/helper")
spares:
  - icons.py: |
      import base64
      with open("/tmp/icon.gif", "wb") as file:
          file.write(base64.b64decode("R0lGODlhAQABAAAAACw="))
