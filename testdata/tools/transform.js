// Reads a JSON object of sources by name on standard input. Writes to the file named, for each
// tool, an object of the transformed sources. The sources are never run.
"use strict";
const esbuild = require("esbuild");
const obfuscator = require("javascript-obfuscator");
const terser = require("terser");

/** @type {Record<string, (source: string) => Promise<string>>} */
const tools = {
  terser: async (source) => (await terser.minify(source, { toplevel: true })).code,
  esbuild: async (source) => {
    const options = { stdin: { contents: source }, bundle: true, minify: true, platform: "node", external: ["*"], format: "esm", write: false, logLevel: "silent" };
    return (await esbuild.build(options)).outputFiles[0].text;
  },
};
for (const optionsPreset of ["default", "low-obfuscation", "medium-obfuscation", "high-obfuscation"]) {
  const seed = Number(process.env.CUSTOMS_TEST_SEED || 1);
  tools["obfuscator-" + optionsPreset] = async (source) => obfuscator.obfuscate(source, { optionsPreset, seed }).getObfuscatedCode();
}

async function main() {
  /** @type {Record<string, string>} */
  const sources = JSON.parse(require("fs").readFileSync(0, "utf8"));
  /** @type {Record<string, Record<string, string>>} */
  const results = {};
  for (const [tool, transform] of Object.entries(tools)) {
    results[tool] = {};
    for (const [name, source] of Object.entries(sources)) results[tool][name] = await transform(source);
  }
  require("fs").writeFileSync(process.argv[2], JSON.stringify(results));
}
main();
