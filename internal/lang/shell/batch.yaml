# The programs that run batch scripts. The target is code on the command line.
cmd: {model: interpreter, runs: batch, windows: true, greedy: true, target: /c /k /r}
