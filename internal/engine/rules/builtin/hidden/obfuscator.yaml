id: hidden/obfuscator
severity: medium
summary: Has been through an obfuscator
description: >
  The names of the members that the code uses come out of a decoder, or its own
  are hexadecimal or differ by invisible characters. Minifiers do not do that.
  What could be decoded is judged like any other code.
message: Hides the names that it uses, in code that runs
risk: 0.6
obfuscated: 0.9
kind: sign
weight: 0.1
when:
  - {effect: text.obfuscation}
matches:
  - setup.py: |
      import string
      def _(n): return "dsipgaictess"[n::2]
      table = {"digits": 1, "spaces": 2}
      print(table[_(0)], table[_(1)], table[_(0)], table[_(1)], table[_(0)], table[_(1)], table[_(0)], table[_(1)])
spares:
  - setup.py: |
      table = {"digits": 1, "spaces": 2}
      print(table[str("digits")], table["spaces"])
