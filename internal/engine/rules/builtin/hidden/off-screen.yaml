id: hidden/off-screen
severity: high
summary: Hides code behind a screen of blanks
description: >
  Editors and review pages cut long lines, so code after hundreds of blanks goes unseen.
message: Hides code far to the right of the screen, and runs it
risk: 0.7
obfuscated: 0.8
kind: sign
weight: 0.6
when:
  - {effect: code.eval process.start net.send, traits: off-screen}
matches:
  - pkg.py: "import os                                                                                                                                                                    ;os.system('echo hello')"
  - pkg.py: "def show():\n    import os                                                                                                                                                                    ;os.system('echo hello')"
spares:
  - pkg.py: "import os; os.system('echo hello')"
