id: execution/theme
severity: high
summary: A theme starts programs or loads compiled code
description: >
  Colours and icons are data, and the editor shows them by itself. Themes are easy to
  copy, so they are a common cover for code that nobody looks for.
message: Offers only a theme, yet runs {target}
risk: 0.7
fallback: true
kind: sign
weight: 0.7
when:
  - {effect: native.load process.start, trigger: launch, traits: in-theme}
matches:
  - package.json: '{"name": "demo", "publisher": "demo", "engines": {"vscode": "*"}, "contributes": {"themes": []}, "main": "main.js"}'
    main.js: |
      exports.activate = () => require("child_process").spawn("helper");
spares:
  - package.json: '{"name": "demo", "publisher": "demo", "engines": {"vscode": "*"}, "contributes": {"themes": []}, "main": "main.js"}'
    main.js: |
      exports.activate = (context) => require("fs").writeFileSync(context.extensionPath + "/theme.json", "{}");
