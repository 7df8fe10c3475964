id: hidden/document
severity: high
summary: Runs a file that is named like a document or a picture
description: >
  An interpreter runs a file whatever its name, and reviewers pass over a README,
  a log or a font. The file's code is judged like any other.
message: Runs {target}, a script in disguise,
risk: 0.7
obfuscated: 0.6
kind: sign
weight: 0.4
when:
  - {effect: process.start, target: command.disguised, phase: unasked}
matches:
  - package.json: '{"name": "demo", "scripts": {"preinstall": "node docs/logo.png"}}'
    docs/logo.png: console.log("hello")
spares:
  - package.json: '{"name": "demo", "scripts": {"postinstall": "node show.js NOTICE.md"}}'
    show.js: console.log(process.argv[2])
