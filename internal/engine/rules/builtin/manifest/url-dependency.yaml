id: manifest/url-dependency
severity: medium
summary: Depends on code from a URL
description: >
  The dependency does not come from the registry, so nothing has checked it, and
  it can change after the package is released.
message: Makes the installer fetch code from {target}.
risk: 0.5
kind: chain
weight: -2.5
when:
  - {effect: dependency.url}
  - {effect: process.start, target: command.install not:address.code-host, phase: unasked}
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
