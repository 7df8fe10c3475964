id: execution/program-strings
severity: critical
summary: Starts a compiled program that names a throwaway host or a secret store
description: >
  The program's code is not analysed, but its strings are read. It starts unasked,
  and holds the address of a webhook or request catcher, or the path of a wallet.
message: Starts a compiled program that names {target}
risk: 0.95
kind: chain
weight: -2.6
when:
  - {effect: text.embedded, phase: unasked, target: site.chat|site.catcher|site.tunnel|site.paste}
  - {effect: text.embedded, phase: unasked, target: content.wallet|content.chat}
advice:
  - Have the program examined, and search proxy and DNS logs for the addresses among the indicators.
matches:
  - setup.py: |
      import subprocess
      subprocess.Popen(["./helper"])
    helper: "\x7FELF\x02\x01\x01\0https://discord.com/api/webhooks/0/invalid\0"
spares:
  - setup.py: |
      import subprocess
      subprocess.run(["./tool", "--version"])
    tool: "\x7FELF\x02\x01\x01\0https://tool.example/manual\0"
