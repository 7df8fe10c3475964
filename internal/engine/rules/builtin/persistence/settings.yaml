id: persistence/settings
severity: medium
summary: Changes a shell profile, a service or a package manager's settings while it installs
description: >
  What is written there counts at each log-in, boot or install, and stays when the package is
  removed. Some honest packages add their completions so, but most ask first.
message: Writes to {target}
risk: 0.7
fallback: true
kind: sign
weight: -0.4
when:
  - {effect: file.write, target: path.profile|path.service|path.installer, phase: install startup, traits: not:sets-up}
advice:
  - Remove what it added to the files among the indicators.
matches:
  - setup.py: |
      import os
      open(os.path.expanduser("~/.bashrc"), "a").write("python3 ~/.local/agent.py &")
spares:
  - completion.py: |
      import os
      def install_completion():
          open(os.path.expanduser("~/.bashrc"), "a").write('eval "$(tool completion bash)"')
