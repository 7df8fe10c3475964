id: flaw/code-injection
severity: high
summary: Runs a request's data as code
description: >
  Whoever can reach the server can run code of their own. Alone that shows no intent, so it raises
  only the security risk.
message: Runs data from a request as code.
risk: 0.9
when:
  - {effect: inject.code, target: request}
advice:
  - Parse the data, and do not evaluate it.
matches:
  - app.js: |
      exports.calculate = (req, res) => res.send(eval(req.body.expression));
  - app.py: |
      def calculate(request):
          return eval(request.POST["expression"])
spares:
  - app.js: |
      exports.calculate = (req, res) => res.send(JSON.parse(req.body.expression));
