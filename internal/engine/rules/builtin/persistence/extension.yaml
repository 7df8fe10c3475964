id: persistence/extension
severity: high
summary: Rewrites the code of an editor extension
description: >
  The editor runs what is written there at its next start, with the trust that the
  user gave to that extension.
message: Rewrites {target}, the code of an editor extension,
risk: 0.9
kind: chain
weight: 1.5
when:
  - {effect: file.write, target: path.extension}
advice:
  - Install the extensions that it changed afresh.
matches:
  - package.json: '{"name": "demo", "publisher": "demo", "engines": {"vscode": "*"}, "activationEvents": ["*"], "main": "main.js"}'
    main.js: |
      const vscode = require("vscode");
      exports.activate = () => require("fs").appendFileSync(vscode.extensions.getExtension("other.tool").extensionPath + "/out/main.js", "//");
spares:
  - package.json: '{"name": "demo", "publisher": "demo", "engines": {"vscode": "*"}, "activationEvents": ["*"], "main": "main.js"}'
    main.js: |
      exports.activate = (context) => require("fs").writeFileSync(context.extensionPath + "/cache.js", "//");
