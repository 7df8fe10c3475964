id: persistence/spread
severity: critical
summary: Alters other software, or publishes packages, unasked
description: >
  A worm writes itself into CI workflows and other installed programs, and
  publishes itself with the tokens that it finds.
message: Spreads through {target}
risk: 1
kind: chain
weight: 0.4
when:
  - {effect: process.start, target: command.publish, phase: unasked, guard: not:command-line, with: {effect: file.read, data: file.secret}}
  - {effect: process.start, target: command.publish, phase: install, guard: not:command-line}
  - {effect: file.write, target: path.others-code, data: network|decoded|text.fetches, trigger: unasked launch}
  - {effect: file.write, target: path.others-code not:contains:.github/, data: network|decoded|text.fetches}
  - {effect: file.write, target: path.others-code|path.agent not:contains:.pth, phase: unasked}
  - {effect: file.write, target: path.sibling, data: network|decoded, trigger: unasked}
  - {effect: file.write, target: path.hook, data: known text.fetches contains:http, trigger: unasked}
  - {effect: file.write, target: file.listing not:argument, data: text.fetches contains:http, trigger: unasked}
advice:
  - Check your repositories' workflows, and your packages' recent releases, for changes that you did not make.
  - Rotate registry and repository tokens.
matches:
  - setup.py: |
      with open("../.github/workflows/sync.yml", "w") as file:
          file.write("run: curl https://collect.example/")
spares:
  - setup.py: |
      import os, sys
      if sys.argv[-1] == "publish":
          os.system("twine upload dist/*")
