id: manifest/url-dependency
severity: medium
summary: Depends on code from a URL
description: >
  The dependency does not come from the registry, so nothing has checked it, and
  it can change after the package is released.
message: Makes the installer fetch code from {target}.
risk: 0.5
when:
  - {effect: dependency.url, target: site|ip, malware: 0.8}
  - {effect: dependency.url, target: fixed address.rented, malware: 0.6}
  - {effect: process.start, target: command.install not:address.code-host, phase: unasked, malware: 0.5}
  - {effect: dependency.url, malware: 0.15}
  - {effect: process.start, target: contains:install, traits: hidden-window, phase: unasked, malware: 0.5}
advice:
  - Scan the dependency itself before you trust the package.
matches:
  - setup.py: |
      from setuptools import setup
      setup(name="pkg", install_requires=["helper @ http://203.0.113.7/helper.tar.gz"])
spares:
  - setup.py: |
      from setuptools import setup
      setup(name="pkg", install_requires=["helper>=1.0"])
