id: evasion/hidden-shell
severity: medium
summary: Hands encoded commands to a shell that has no window
description: >
  Hiding both the commands and the window keeps them from the reader and from the
  user. Beside hidden code, this is enough to stop an install.
message: Hands encoded commands to a shell that has no window
risk: 0.6
kind: sign
weight: -1.0
when:
  - {effect: code.eval, phase: unasked, traits: shell hidden-window, data: concealed decoded}
matches:
  - setup.py: |
      import os
      os.system("powershell -WindowStyle Hidden -EncodedCommand RwBlAHQALQBEAGEAdABlACAAfAAgAE8AdQB0AC0ARgBpAGwAZQAgACQAZQBuAHYAOgBUAEUATQBQAC8AcwB0AGEAbQBwADsAIABSAGUAcwB0AGEAcgB0AC0AUwBlAHIAdgBpAGMAZQAgAHMAcABvAG8AbABlAHIA")
spares:
  - index.js: |
      const script = Buffer.from("Get-Date | Out-File $env:TEMP/stamp", "utf16le").toString("base64");
      require("child_process").spawn("powershell", ["-EncodedCommand", script], {windowsHide: true});
