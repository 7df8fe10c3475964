id: beacon/contact
severity: medium
summary: Calls home unasked
description: >
  Request catchers, tunnels, chat webhooks and bare IP addresses serve authors
  who do not want to be found. The request alone tells them that their code ran. So
  does one at install that fetches no file or release, and reports no platform.
message: Contacts {target}
risk: 0.7
fallback: true
when:
  - {effect: net.send net.connect, phase: install startup, target: site.catcher|site.tunnel|site.chat, traits: not:browser, malware: 0.8}
  - {effect: net.send net.connect, phase: unasked, target: site.catcher, traits: not:browser, malware: 0.8}
  - {effect: net.send net.connect, phase: install startup, target: ip not:address.file not:address.versioned, traits: not:browser, malware: 0.8}
  - {effect: net.send, phase: install startup, target: fixed concealed not:address.file not:address.versioned not:platform, malware: 0.8}
  - {effect: net.send, phase: install startup, target: fixed not:address.file not:address.versioned, data: not:platform not:hashed, traits: in-hidden-code, malware: 0.8}
  - {effect: net.send net.connect, phase: unasked, target: site.catcher|site.tunnel|site.chat, malware: 0.65}
  - {effect: net.send, phase: unasked, target: site|ip, malware: 0.55}
  - {effect: net.connect, phase: install startup, target: site|ip, traits: not:browser, malware: 0.55}
  - {effect: net.send net.connect, phase: unasked, target: fixed concealed, malware: 0.55}
  - {effect: net.send, phase: install startup, target: address.rented, malware: 0.55}
  - {effect: net.send net.connect, target: site.catcher|site.tunnel|site.chat not:overridable, malware: 0.5}
  - {effect: net.send net.connect, target: site|ip concealed, malware: 0.55}
  - {effect: net.send, target: site.catcher|site.tunnel|site.chat not:overridable, traits: in-hidden-code, malware: 0.8}
  - {effect: net.send net.connect, phase: unasked, target: site|ip, traits: in-hidden-code not:browser, malware: 0.8}
  - {effect: net.send net.connect, target: address.probe not:overridable, malware: 0.8}
  - effect: net.send
    phase: install startup
    target: fixed not:overridable not:command-line not:network not:address.file not:address.versioned not:address.code-host not:address.installer not:address.resolver
    data: not:platform not:hashed not:gate
    without: {effect: process.start net.send, target: network}
    guard: not:prompted
    malware: 0.5
  - {effect: net.connect, phase: install startup, traits: browser, target: fixed, guard: not:prompted, malware: 0.5}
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
