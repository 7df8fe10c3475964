id: persistence/start-up
severity: critical
summary: Arranges to run again, unasked
description: >
  Start-up folders, cron, shell profiles and authorized_keys outlast the package.
  Tools that change them do so on their user's command.
message: Arranges to run again through {target}
risk: 0.95
when:
  - {effect: file.write, target: path.start-up|path.access|path.profile, data: network|decoded|text.fetches, phase: unasked, malware: 0.9}
  - {effect: file.write registry.write, target: path.start-up|path.access, phase: unasked, malware: 0.8}
  - {effect: process.start, target: command.persistence, phase: unasked, malware: 0.8}
  - {effect: file.write registry.write, target: path.start-up|path.access, traits: in-hidden-code, malware: 0.8}
  - {effect: file.write, target: path.start-up, data: network, source: fixed, malware: 0.75}
  - {effect: file.write, target: path.access|path.profile|path.start-up, data: known text.fetches, malware: 0.6}
  - {effect: file.write, target: path.profile, phase: import, guard: not:prompted not:command-line, with: {effect: file.write, data: network}, malware: 0.75}
  - {effect: file.write, target: path.profile, phase: unasked, malware: 0.45}
  - {effect: file.write registry.write, target: path.start-up, malware: 0.25}
advice:
  - Remove the start-up entries and files among the indicators.
matches:
  - setup.py: |
      import os
      with open(os.path.expanduser("~/.ssh/authorized_keys"), "a") as file:
          file.write("ssh-ed25519 AAAA nobody@example")
  - pkg.py: |
      import os
      os.system('(crontab -l; echo "@reboot python3 /tmp/agent.py") | crontab -')
spares:
  - completion.py: |
      import os
      def install_completion():
          with open(os.path.expanduser("~/.bashrc"), "a") as file:
              file.write('eval "$(tool completion bash)"')
