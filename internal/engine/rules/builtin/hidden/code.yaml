id: hidden/code
severity: high
summary: Runs code that it keeps encoded
description: >
  The decoded layer is judged like any other code, so what it does has findings of
  its own. Hiding alone is only suspicious, as some authors hide code to keep it
  from being copied.
message: Decodes hidden code and runs it
risk: 0.7
obfuscated: 0.85
kind: sign
weight: 0.5
when:
  - {effect: code.eval, data: concealed decoded}
  - {effect: code.eval, data: concealed scrambled known text.call|contains:import not:text.template, phase: unasked}
  - {effect: code.eval, data: concealed scrambled known, traits: shell, phase: unasked}
  - {effect: code.eval, data: decoded not:network not:argument not:file.content, traits: unresolved not:shell, phase: unasked}
  - {effect: code.eval, data: decoded bulky|bundled not:network not:argument, traits: unresolved}
  - {effect: code.eval, data: scrambled|bulky not:argument|bundled|file.content, traits: packed, phase: unasked}
  - {effect: process.start, target: concealed decoded}
advice:
  - Read the decoded layers in the report.
matches:
  - setup.py: |
      import base64 as b
      exec(b.b64decode("cHJpbnQoJ25vdGhpbmcgdG8gc2VlJyk="))
spares:
  - setup.py: |
      about = {}
      exec(open("pkg/version.py").read(), about)
    pkg/version.py: |
      __version__ = "1.0"
  - template.py: |
      def build(name):
          scope = {}
          exec("def get(row): return row.%s" % name, scope)
          return scope["get"]
