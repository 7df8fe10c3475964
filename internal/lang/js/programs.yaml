# The programs that run JavaScript. The target is code on the command line.
node nodejs bun deno tsx ts-node javascript: {model: interpreter, args: {script: 0}, runs: javascript, target: -e --eval -p --print, takes: -r --require --import --loader}
