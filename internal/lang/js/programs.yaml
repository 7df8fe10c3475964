# The programs that run JavaScript. The target is code on the command line.
node nodejs bun deno tsx ts-node babel-node esno jiti zx electron qjs javascript:
  model: interpreter
  runs: javascript
  target: -e --eval -p --print
  args: {script: 0, preload: -r --require --import --loader --experimental-loader --preload}
  options-from: NODE_OPTIONS
  verbs: run
