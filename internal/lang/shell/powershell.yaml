# The programs that run PowerShell. The target is code on the command line.
powershell pwsh:
  model: interpreter
  runs: powershell
  windows: true
  greedy: true
  target: -command -c -co -com -comm /c /command
  args:
    encoded: -e -ec -en -enc -enco -encod -encode -encoded -encodedcommand
    script: -file -f 0
  takes: -windowstyle -window -win -w -executionpolicy -ep -ex -exec -version -inputformat -outputformat
invoke-command icm: {model: interpreter, runs: powershell, windows: true, target: -scriptblock 0}
iex invoke-expression: {model: interpreter, runs: powershell, windows: true, target: -command 0}
