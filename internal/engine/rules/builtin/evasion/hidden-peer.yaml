id: evasion/hidden-peer
severity: medium
summary: Obfuscated code connects, at install, to an address that cannot be worked out
description: >
  An install script has no honest reason to hide both its code and whom it talks to.
  Beside the obfuscation, this is enough to stop an install.
message: Connects from obfuscated code to an address that cannot be worked out
risk: 0.6
kind: sign
weight: -0.5
when:
  - {effect: net.send net.connect, phase: install startup, target: not:fixed not:local not:env.variable, traits: in-hidden-code}
  - {effect: net.send net.connect, phase: install startup, target: not:fixed not:local not:env.variable, with: {effect: text.obfuscation}}
matches:
  - setup.py: |
      import base64
      exec(base64.b64decode("aW1wb3J0IHNvY2tldCwgdmF1bHQKc29ja2V0LmNyZWF0ZV9jb25uZWN0aW9uKHZhdWx0LnBlZXIoKSk="))
spares:
  - setup.py: |
      import socket, vault
      socket.create_connection(vault.peer())
