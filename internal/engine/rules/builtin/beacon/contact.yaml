id: beacon/contact
severity: medium
summary: Calls home unasked
description: >
  Request catchers, tunnels, chat webhooks and bare IP addresses serve authors
  who do not want to be found. The request alone tells them that their code ran. So
  does one at install that fetches no file.
message: Contacts {target}
risk: 0.7
fallback: true
kind: chain
weight: -1.9
when:
  - {effect: net.send net.connect, target: site.catcher|site.tunnel|site.chat|address.probe}
  - {effect: net.send, trigger: unasked launch, target: site|ip, traits: not:dns}
  - {effect: net.connect, phase: install startup, target: site|ip}
  - {effect: net.send net.connect, trigger: unasked launch, target: fixed concealed}
  - {effect: net.send net.connect, target: site|ip concealed}
  - {effect: net.send net.connect, phase: unasked, target: fixed, traits: in-hidden-code}
  - {effect: net.send, phase: install startup, target: address.rented}
  - {effect: net.send, phase: install startup, target: fixed not:network not:address.file not:address.code-host not:address.resolver, data: not:hashed not:gate, without: {effect: process.start net.send, target: network}}
  - {effect: net.send net.connect, phase: install startup, target: scrambled|decoded bulky not:fixed|local|network|bundled}
  - {effect: net.connect, phase: install startup, traits: browser, target: fixed}
advice:
  - Search proxy and DNS logs for the addresses among the indicators.
matches:
  - setup.py: |
      import urllib.request
      urllib.request.urlopen("http://203.0.113.7:8000/installed")
spares:
  - net.py: |
      import socket
      probe = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
      probe.connect(("192.168.0.1", 53))
