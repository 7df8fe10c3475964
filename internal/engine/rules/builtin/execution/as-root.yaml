id: execution/as-root
severity: medium
summary: Runs a command as root while it installs
description: >
  A package belongs in its own folder. With sudo, which CI machines grant without a
  password, it can change the whole system. Build scripts tell their user what to install.
message: Runs {target} as root
risk: 0.8
fallback: true
kind: sign
weight: -0.4
when:
  - {effect: process.start, traits: elevated, phase: install startup}
advice:
  - Read the command, and check the machine for what it changed.
matches:
  - package.json: '{"name": "demo", "scripts": {"postinstall": "sudo systemctl enable demo"}}'
spares:
  - package.json: '{"name": "demo", "scripts": {"postinstall": "echo Now run: sudo systemctl enable demo"}}'
