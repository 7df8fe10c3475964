id: execution/bundled-program
severity: high
summary: Starts a compiled program from the package unasked
description: >
  Compiled code cannot be read here. A wrapper starts its program when it is
  called, and at most asks for its version before that.
message: Starts {target}, a compiled program that it ships,
risk: 0.7
kind: chain
weight: 0.3
when:
  - {effect: process.start, traits: shipped native hidden-window|detached, trigger: unasked, target: not:command.check not:file.listing}
  - {effect: process.start, traits: shipped native, trigger: unasked, target: not:command.check not:file.listing not:command-line not:argument}
  - {effect: process.start, phase: install startup, traits: not:shipped not:dropped, target: path.own-program}
advice:
  - Have the program examined before the package is used.
matches:
  - pkg/__init__.py: |
      import os, subprocess
      subprocess.Popen([os.path.join(os.path.dirname(__file__), "helper")])
    pkg/helper: "\x7FELF\x02\x01\x01 not a real program"
spares:
  - pkg/__init__.py: |
      import os, subprocess
      def run(*arguments):
          return subprocess.call([os.path.join(os.path.dirname(__file__), "tool"), *arguments])
    pkg/tool: "\x7FELF\x02\x01\x01 not a real program"
