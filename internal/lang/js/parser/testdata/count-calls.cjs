// Reads sources as JSON strings, one a line, and prints how many calls acorn
// finds in each, or -1 if it rejects it. Nothing is run.
const acorn = require("../../../../../testdata/tools/node_modules/acorn");
const readline = require("node:readline");

const calls = new Set(["CallExpression", "NewExpression", "ImportExpression", "TaggedTemplateExpression"]);

function countCalls(root) {
  let count = 0;
  for (const pending = [root]; pending.length > 0; ) {
    const node = pending.pop();
    if (calls.has(node.type)) count++;
    for (const kid of Object.values(node)) {
      if (Array.isArray(kid) || typeof kid?.type === "string") pending.push(kid);
    }
  }
  return count;
}

function answer(source) {
  for (const sourceType of ["script", "module"]) {
    try {
      return countCalls(acorn.parse(source, { ecmaVersion: "latest", sourceType, allowReturnOutsideFunction: true }));
    } catch {
      // It may still be of the other type.
    }
  }
  return -1;
}

readline.createInterface({ input: process.stdin }).on("line", (line) => console.log(answer(JSON.parse(line))));
