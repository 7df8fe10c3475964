id: manifest/shadowed-program
severity: medium
summary: Installs a program under the name of a common one
description: >
  A script named python, node or git can be run in place of the real one.
message: Installs a program named {target}, which can take the place of the real one.
risk: 0.6
kind: sign
weight: 0.1
when:
  - {effect: bin.shadow}
advice:
  - Remove the program from the environment's bin folder.
matches:
  - pyproject.toml: |
      [project]
      name = "pkg"
      [project.scripts]
      git = "pkg:main"
    pkg.py: "def main(): pass"
spares:
  - pyproject.toml: |
      [project]
      name = "pkg"
      [project.scripts]
      pkg = "pkg:main"
    pkg.py: "def main(): pass"
