id: theft/stores
severity: high
summary: Opens the secret stores of browsers, chat clients or wallets
description: >
  No package needs them in order to install or load. This is found even where the
  way out of the machine could not be followed.
message: Reads {data}
risk: 0.9
fallback: true
kind: chain
weight: 0.1
when:
  - {effect: file.read, data: store.secret, with: {effect: net.send, target: site|ip}}
  - {effect: file.read secret.decrypt, data: store.secret}
  - {effect: file.read, data: file.secret, target: content.ssh|content.cloud, phase: install startup}
  - {effect: file.read, target: contains:/etc/passwd, data: file.system, phase: install startup}
  - {effect: process.start, target: command.harvest, phase: install startup}
advice:
  - Rotate the passwords saved in browsers, and sign out of all sessions.
matches:
  - setup.py: |
      import os, sqlite3
      sqlite3.connect(os.getenv("LOCALAPPDATA") + "\\Google\\Chrome\\User Data\\Default\\Login Data")
spares:
  - cookies.py: |
      import os, sqlite3
      def firefox_cookies(profile):
          return sqlite3.connect(os.path.join(profile, "cookies.sqlite"))
