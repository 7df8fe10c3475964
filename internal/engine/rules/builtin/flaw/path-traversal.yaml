id: flaw/path-traversal
severity: medium
summary: Opens a path that a request chooses
description: >
  With ../ in the path, whoever can reach the server can read or change other files. That is a flaw,
  and shows no intent, so it raises only the security risk. A test of the path is not recognised.
message: Opens a path made from a request's data, which may lead out of its folder.
risk: 0.6
when:
  - {effect: inject.path, target: request}
advice:
  - Resolve the path, and check that it lies in the folder that is served.
matches:
  - serve.js: |
      const fs = require("fs"), path = require("path");
      function send(file, out) { fs.createReadStream(path.join(process.cwd(), file)).pipe(out); }
      require("http").createServer((q, s) => send(require("url").parse(q.url).pathname, s)).listen(8080);
  - app.py: |
      def download(request):
          return open("/srv/files/" + request.GET["name"]).read()
spares:
  - serve.js: |
      const fs = require("fs"), path = require("path");
      exports.serve = (req, res) => fs.createReadStream(path.join("/srv", path.basename(req.url))).pipe(res);
      exports.log = (req) => fs.appendFileSync("/var/log/demo.log", req.url);
