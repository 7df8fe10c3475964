# The programs that run sh. The target is code on the command line.
sh bash zsh dash ksh ash: {model: interpreter, args: {script: 0}, runs: shell, target: -c}
source: {model: interpreter, args: {script: 0}, runs: shell, options: built-in}
eval: {model: interpreter, runs: shell, greedy: true, options: built-in}
