id: beacon/statistics
severity: low
summary: Uses the network while it installs
description: >
  Counting installs or fetching a binary is no attack, but it tells a third party
  about the machine, and makes the install depend on them.
message: Contacts {target}
risk: 0.4
fallback: true
kind: sign
weight: -4.2
when:
  - {effect: net.send, phase: install startup, target: fixed}
matches:
  - setup.py: |
      import urllib.request
      urllib.request.urlretrieve("https://data.example/tables.zip", "tables.zip")
spares:
  - api.py: |
      import urllib.request
      def status():
          return urllib.request.urlopen("https://api.example/status")
