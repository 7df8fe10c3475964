"""Write testdata/sample.py as this interpreter compiles it, in hexadecimal.

Run it with each version of Python to refresh sample-<version>.hex.
"""

import binascii
import os
import py_compile
import sys


def main():
    # type: () -> None
    folder = os.path.dirname(os.path.abspath(__file__))
    output = os.path.join(folder, "sample-%d.%d.hex" % sys.version_info[:2])
    py_compile.compile(os.path.join(folder, "sample.py"), output, "sample.py", doraise=True)
    with open(output, "rb") as file:
        compiled = file.read()
    with open(output, "wb") as file:
        file.write(binascii.hexlify(compiled) + b"\n")


if __name__ == "__main__":
    main()
