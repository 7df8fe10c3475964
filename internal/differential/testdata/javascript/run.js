// Requires each file named, with stubs for the network, and prints a line of JSON for each.
"use strict";
const fs = require("fs");
const net = require("net");
const path = require("path");

/** @type {{sent: string[], errors: string[]} | undefined} */
let outcome;

/** @param {string} data */
const record = (data) => void outcome.sent.push(String(data));

net.Socket.prototype.connect = () => {
  throw new Error("this connection has no stub");
};
net.connect = require("https").request = () => ({ write: record, end: record });
globalThis.fetch = async (url, options) => record(options.body);
process.on("uncaughtException", (error) => outcome.errors.push(String(error)));

// A program is over when the event loop has nothing left to do.
const files = process.argv.slice(2);
process.on("beforeExit", () => {
  if (outcome) fs.appendFileSync(1, JSON.stringify(outcome) + "\n");
  outcome = undefined;
  if (files.length === 0) return;
  outcome = { sent: [], errors: [] };
  setImmediate(() => {
    // Keeps the loop alive for one more turn, even if the program throws.
    setImmediate(() => {});
    require(path.resolve(files.shift()));
  });
});
