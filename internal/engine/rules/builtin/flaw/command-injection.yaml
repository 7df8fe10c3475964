id: flaw/command-injection
severity: high
summary: Puts a request's data into a command
description: >
  Whoever can reach the server can run commands of their own. That is a flaw, and shows no intent,
  so it raises only the security risk.
message: Puts data from a request into a command.
risk: 0.9
when:
  - {effect: inject.command, target: request}
advice:
  - Pass the data as one of a list of arguments, with no shell.
matches:
  - app.py: |
      import os
      from flask import Flask, request
      app = Flask(__name__)
      @app.route("/ping")
      def ping():
          return os.popen("ping -c 1 " + request.args.get("host")).read()
  - app.py: |
      import subprocess
      from fastapi import FastAPI
      app = FastAPI()
      @app.get("/ping/{host}")
      def ping(host):
          subprocess.run(f"ping -c 1 {host}", shell=True)
  - app.js: |
      const { exec } = require("child_process");
      const app = require("express")();
      app.get("/ping", (q, s) => exec("ping -c 1 " + q.query.host));
spares:
  - app.py: |
      import os, shlex, subprocess
      def ping(request):
          os.system("ping -c 1 " + shlex.quote(request.GET["host"]))
          os.system("sleep %d" % int(request.GET["seconds"]))
          subprocess.run(["ping", "-c", "1", request.GET["host"]])
  - app.js: |
      exports.ping = (req, res) => require("child_process").execFile("ping", ["-c", "1", req.query.host]);
