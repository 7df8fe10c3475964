# The programs that run sh. The target is code on the command line.
sh bash zsh dash ksh ash: {model: interpreter, args: {script: 0}, runs: shell, target: -c}
source: {model: interpreter, args: {script: 0}, runs: shell, options: built-in}
eval: {model: interpreter, runs: shell, greedy: true, options: built-in}
# What a script hands to cron is followed as if it were written to a file.
crontab: {effect: file.write, address: crontab-of-the-user, data: input, labels: command.output, takes: -u}
