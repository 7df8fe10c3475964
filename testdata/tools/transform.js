// usage: node transform.js RESULTS STACK...
//
// Reads a JSON object of sources by name on standard input. Writes to RESULTS, for each stack of
// tools such as babel-es5+terser, an object of the transformed sources. The sources are never run.
"use strict";

const seed = Number(process.env.CUSTOMS_TEST_SEED || 1);

/**
 * js-confuser takes no seed, so Math.random is replaced by a generator that has one.
 * @returns {void}
 */
function restartRandom() {
  let state = seed;
  Math.random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** @type {Record<string, (source: string) => Promise<string>>} */
const tools = {
  none: async (source) => source,
  terser: async (source) => (await require("terser").minify(source, { toplevel: true })).code,
  esbuild: async (source) => {
    const options = { stdin: { contents: source }, bundle: true, minify: true, platform: "node", external: ["*"], format: "esm", write: false, logLevel: "silent" };
    return (await require("esbuild").build(options)).outputFiles[0].text;
  },
  "typescript-es5": async (source) => {
    const compilerOptions = { target: "es5", module: "commonjs", downlevelIteration: true, esModuleInterop: true };
    return require("typescript").transpileModule(source, { compilerOptions }).outputText;
  },
  "babel-es5": async (source) => {
    const presets = [[require("@babel/preset-env"), { targets: { ie: "11" }, modules: "commonjs" }]];
    return (await require("@babel/core").transformAsync(source, { presets, sourceType: "unambiguous", configFile: false, babelrc: false })).code;
  },
};
for (const optionsPreset of ["default", "low-obfuscation", "medium-obfuscation", "high-obfuscation"]) {
  tools["obfuscator-" + optionsPreset] = async (source) => require("javascript-obfuscator").obfuscate(source, { optionsPreset, seed }).getObfuscatedCode();
}
for (const preset of ["low", "medium", "high"]) {
  tools["confuser-" + preset] = async (source) => {
    restartRandom();
    const confuser = require("js-confuser");
    restartRandom(); // Loading draws numbers too, but only the first time.
    return (await confuser.obfuscate(source, { target: "node", preset })).code;
  };
}

/** @returns {Promise<void>} */
async function main() {
  const [resultsPath, ...stacks] = process.argv.slice(2);
  /** @type {Record<string, string>} */
  const sources = JSON.parse(require("fs").readFileSync(0, "utf8"));
  /** @type {Record<string, Record<string, string>>} */
  const results = {};
  for (const stack of stacks) {
    results[stack] = { ...sources };
    for (const tool of stack.split("+")) {
      for (const name of Object.keys(sources)) results[stack][name] = await tools[tool](results[stack][name]);
    }
  }
  require("fs").writeFileSync(resultsPath, JSON.stringify(results));
}
main();
