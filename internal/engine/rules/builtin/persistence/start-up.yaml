id: persistence/start-up
severity: critical
summary: Arranges to run again, unasked
description: >
  Start-up folders, cron, shell profiles and authorized_keys outlast the package.
  Tools that change them do so on their user's command.
message: Arranges to run again through {target}
risk: 0.95
kind: chain
weight: 1.3
when:
  - {effect: file.write, target: path.start-up|path.access|path.profile, data: network|decoded|text.fetches}
  - {effect: file.write registry.write, target: path.start-up|path.access}
  - {effect: process.start, target: command.persistence|command.alias}
  - {effect: registry.write, data: concealed text.fetches}
  - {effect: file.write, target: path.profile, phase: import, with: {effect: file.write, data: network}}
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
