# The programs that run Python. The target is code on the command line.
python pythonw py pyw pypy ipython micropython: {model: interpreter, args: {script: 0, module: -m}, runs: python, target: -c, takes: -W -X}
