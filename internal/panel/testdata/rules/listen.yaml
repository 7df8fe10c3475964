# A rule with fixed scores, so that tests of the panel do not move with the built-in ones.
id: test/listen
severity: medium
summary: Listens for connections
message: Listens for connections
risk: 0.6
when:
  - {effect: net.listen, phase: unasked, malware: 0.6}
  - {effect: net.listen, phase: call, malware: 0.4}
  - {effect: file.delete, malware: 0.3}
  - {effect: net.listen, phase: unreached, malware: 0.8}
