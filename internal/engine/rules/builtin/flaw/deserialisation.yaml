id: flaw/deserialisation
severity: high
summary: Gives a request's data to an unsafe deserialiser
description: >
  Formats such as pickle name the functions that rebuild them, so whoever writes the data can run
  code. That is a flaw, and shows no intent, so it raises only the security risk.
message: Gives data from a request to a deserialiser that can run code.
risk: 0.9
when:
  - {effect: inject.object, target: request}
advice:
  - Use a format that holds only data, such as JSON.
matches:
  - app.py: |
      import base64, pickle
      def restore(request):
          return pickle.loads(base64.b64decode(request.COOKIES["state"]))
  - app.py: |
      import yaml
      from flask import request
      def upload():
          return yaml.load(request.get_data(), Loader=yaml.Loader)
  - app.js: |
      exports.restore = (req) => require("node-serialize").unserialize(req.cookies.state);
spares:
  - app.py: |
      import pickle, yaml
      def upload(request, path):
          return yaml.load(request.body, Loader=yaml.SafeLoader), pickle.load(open(path, "rb"))
