# The programs that run Python. The target is code on the command line.
python pythonw py pyw pypy: {model: interpreter, args: {script: 0}, runs: python, target: -c, takes: -m -W -X}
