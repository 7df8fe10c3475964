id: theft/stores
severity: high
summary: Opens the secret stores of browsers, chat clients or wallets
description: >
  No package needs them in order to install or load. This is found even where the
  way out of the machine could not be followed.
message: Reads {data}
risk: 0.9
fallback: true
when:
  - {effect: file.read, data: store.secret, with: {effect: net.send, target: site|ip}, malware: 0.85}
  - {effect: file.read, data: store.secret, traits: in-hidden-code, with: {effect: net.send}, malware: 0.85}
  - {effect: file.read, data: store.secret, phase: unasked, with: {effect: net.send}, malware: 0.8}
  - {effect: file.read, data: store.secret, phase: unasked, malware: 0.7}
  - {effect: file.read, data: store.secret, with: {effect: net.send}, malware: 0.55}
  - {effect: file.read, data: file.secret, target: content.ssh|content.cloud, phase: install startup, malware: 0.6}
  - {effect: file.read, target: contains:/etc/passwd|contains:/flag, data: file.system, phase: install startup, malware: 0.5}
  - {effect: file.read, target: content.chat|content.wallet not:overridable not:argument, malware: 0.5}
  - {effect: secret.decrypt, data: store.secret, phase: unasked, malware: 0.8}
  - {effect: process.start, target: command.harvest, phase: install startup, malware: 0.8}
  - {effect: process.start, target: command.harvest, phase: import, guard: not:command-line, malware: 0.5}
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
