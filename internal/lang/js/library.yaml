# What JavaScript's APIs do, in Node, Bun and browsers. The format is that of
# Python's library. A selector's name is also looked up in a trailing options object,
# a module's slashes are written as dots, and set:x is an assignment to x.

# Globals
globalThis.{globalThis,global,window,self,top}: {same: globalThis}
globalThis.process: {same: process}
globalThis.Bun: {same: bun}
buffer.Buffer safe-buffer.Buffer: {same: globalThis.Buffer}
globalThis.eval vm.{runInThisContext,runInNewContext,runInContext,Script,compileFunction} require-from-string <any>._compile: {effect: code.eval, target: 0}
globalThis.Function globalThis.Function.constructor: {model: function}
globalThis.{require,import,__non_webpack_require__} process.{mainModule.require,getBuiltinModule} module._load: {model: require}
globalThis.require.resolve: {model: resolve}
globalThis.require.main: {model: main-module, property: true}
module.createRequire: {model: make-require}
globalThis.String: {model: string}
globalThis.String.{fromCharCode,fromCodePoint}: {model: character}
globalThis.parseInt globalThis.Number.parseInt: {model: parse-integer, hides: request}
globalThis.{Number,parseFloat}: {model: number, hides: request}
globalThis.Math.{floor,ceil,trunc,round,abs,sqrt,pow}: {model: calculate}
globalThis.Boolean: {model: boolean}
globalThis.Symbol globalThis.Symbol.for: {model: symbol}
globalThis.Symbol.iterator: {model: constant, text: "@@iterator", property: true}
globalThis.Symbol.asyncIterator: {model: constant, text: "@@asyncIterator", property: true}
globalThis.Symbol.toPrimitive: {model: constant, text: "@@toPrimitive", property: true}
globalThis.Symbol.dispose: {model: constant, text: "@@dispose", property: true}
globalThis.Symbol.asyncDispose: {model: constant, text: "@@asyncDispose", property: true}
globalThis.isNaN globalThis.Array.isArray globalThis.Buffer.{byteLength,isBuffer} globalThis.console.{log,warn,error,info,debug}: {model: nothing}
globalThis.Array globalThis.Array.of: {model: array}
globalThis.Array.{from,fromAsync}: {model: array-from}
globalThis.{Set,WeakSet}: {model: list}
globalThis.Array.prototype.{slice,push,concat,forEach,map,join,filter,unshift,splice,reduce,pop,shift} globalThis.Object.prototype.hasOwnProperty globalThis.Function.prototype.{call,apply,bind}: {model: borrowed}
globalThis.Object.{keys,getOwnPropertyNames} globalThis.Reflect.ownKeys: {model: keys}
globalThis.Object.values: {model: values}
globalThis.Object.entries: {model: entries}
globalThis.Object.fromEntries: {model: from-entries}
globalThis.Object.assign object-assign util._extend: {model: assign}
globalThis.Object.create: {model: create}
globalThis.{Object,Reflect}.defineProperty: {model: define-property}
globalThis.Object.defineProperties: {model: define-properties}
globalThis.{Object,Reflect}.getPrototypeOf: {model: get-prototype}
globalThis.{Object,Reflect}.setPrototypeOf: {model: set-prototype}
util.inherits inherits: {model: set-prototype, options: of-instances}
globalThis.Object globalThis.Object.{freeze,seal} globalThis.structuredClone: {model: first}
globalThis.Proxy: {model: proxy}
<proxy>.call: {model: call-proxy}
globalThis.Reflect.construct: {model: construct}
globalThis.Reflect.apply: {model: apply}
<any>.{apply,call}: {model: lowered}
globalThis.Reflect.get: {model: get-attribute}
globalThis.Reflect.set: {model: set-attribute}
globalThis.{Map,WeakMap}: {model: new-map, returns: <map>}
<map>.get: {model: map-get, args: {key: 0}}
<map>.set: {model: map-set, args: {key: 0}}
<map>.keys: {model: map-keys}
<map>.values: {model: map-values}
<map>.entries: {model: map-entries}
<map>.forEach: {model: map-each}
globalThis.RegExp: {model: regexp}
<regexp>.test: {model: test}
globalThis.JSON.stringify querystring.{stringify,encode} qs.stringify util.inspect globalThis.URLSearchParams: {model: serialise}
globalThis.JSON.parse: {model: parse-json}
globalThis.Date globalThis.Date.now: {labels: gate}
globalThis.confirm prompts inquirer.prompt enquirer.prompt @inquirer.prompts.{confirm,select} @clack.prompts.{confirm,select} readline-sync.{question,keyInYN}: {labels: prompted}
globalThis.navigator.{language,languages,webdriver} globalThis.Intl.DateTimeFormat: {labels: gate, property: true}

<any>.{push,unshift,enqueue,append,add,set,put,write,end,postMessage,dispatchEvent,publish,abort,attach,addField,addFields,setDescription,addFile}: {model: absorb}
<any>.{sign,signTransaction,signMessage,signTypedData,getAddress}: {model: nothing}
<any>.{groups,value,data,detail,body,text,content,payload,message,stack,cause,errors,reason,result,item,buffer,href,search,searchParams,actual,stdout}: {options: whole}
<any>.{toString,trim,valueOf}: {model: receiver}
<any>.{replace,toLowerCase}: {model: if-named}

# Callbacks, promises and streams
globalThis.Promise: {model: promise, returns: <promise>}
<promise>.resolve: {model: settle}
<promise>.reject: {model: settle, options: rejects}
<promise>.call: {model: call-promisified}
<promise>.done: {model: settle-from-callback}
<promise>.gather: {model: gather}
globalThis.Promise.resolve: {model: settled}
globalThis.Promise.reject: {model: settled, options: rejects}
globalThis.Promise.withResolvers: {model: with-resolvers}
globalThis.Promise.try: {calls: 0}
globalThis.Promise.all: {model: await-all, target: 0}
globalThis.Promise.allSettled: {model: await-all, target: 0, options: settled}
globalThis.Promise.{race,any}: {model: await-all, target: 0, options: any-one}
util.promisify: {model: promisify}
timers.promises.setTimeout: {model: target, target: 1}
timers.promises.setImmediate: {model: first}
<any>.then: {model: then, options: on-modules}
<any>.catch: {model: catch, options: on-modules}
<any>.finally: {model: finally, options: on-modules}
globalThis.setTimeout timers.setTimeout: {model: later, with: 2}
globalThis.{setImmediate,queueMicrotask} timers.setImmediate process.nextTick: {model: later, with: 1}
globalThis.setInterval timers.setInterval: {model: later, with: 2, options: repeats}
<any>.{on,once,addListener,prependListener,addEventListener} globalThis.addEventListener: {model: listen, options: on-modules}
<any>.emit: {model: emit, options: on-modules}
events.{once,EventEmitter.once}: {model: next-event}
events.on: {model: next-event, options: repeats}
worker_threads.{parentPort,workerData}: {model: channel, property: true}
globalThis.BroadcastChannel worker_threads.{BroadcastChannel,getEnvironmentData} diagnostics_channel.channel: {model: channel}
process.send globalThis.postMessage: {model: channel, data: 0}
worker_threads.setEnvironmentData: {model: channel, data: 1}
<event>.message: {model: channel}
<any>.{action,command,setRequestHandler,tool,registerTool,registerCommand,resource,route}: {model: on-request}
<any>.{get,delete,patch,all,use}: {model: on-request, options: routes}
minimist mri arg meow yargs yargs.{argv,parse} yargs-parser util.parseArgs commander.program.opts: {labels: command-line}
<event>.{keydown,keyup,keypress}: {labels: keystrokes}
<event>.{paste,copy}: {labels: clipboard}
events events.EventEmitter: {returns: <emitter>}
<emitter>: {}
<any>.{pipe,pipeTo}: {model: write-to, target: 0, options: from-receiver}
stream.pipeline stream.promises.pipeline: {model: pipeline}

# Decoders, ciphers and digests
globalThis.{Buffer,Uint8Array} globalThis.Buffer.{from,alloc,allocUnsafe} globalThis.Uint8Array.from: {model: buffer}
globalThis.{Uint16Array,Uint32Array,Int32Array}: {model: buffer, options: wide}
globalThis.Buffer.concat: {model: concat-buffers}
globalThis.atob atob: {model: atob}
globalThis.btoa: {codec: to-base64, target: 0}
globalThis.{decodeURIComponent,decodeURI,unescape}: {codec: percent, target: 0}
globalThis.{encodeURIComponent,encodeURI,escape}: {model: first}
globalThis.TextDecoder: {returns: <decoder>}
<decoder>.decode: {model: decode}
zlib.{inflateSync,inflateRawSync,gunzipSync,unzipSync,inflate,gunzip,unzip} pako.{inflate,ungzip} bun.{gunzipSync,inflateSync}: {codec: inflate, target: 0}
zlib.zstdDecompressSync: {codec: zstd, target: 0}
zlib.brotliDecompressSync: {codec: brotli, target: 0}
<encoding>.{base64,base64url}: {codec: base64}
<encoding>.hex: {codec: hex}
<encoding>.{latin1,binary}: {codec: latin-1}
<encoding>.{utf16le,ucs2}: {codec: utf-16le}
crypto.{createDecipheriv,createDecipher}: {model: cipher, args: {key: 1, iv: 2, mode: 0}, returns: <cipher>}
<cipher>.update: {model: decrypt, options: unpads}
<cipher>.final: {model: constant}
crypto-js.{AES,TripleDES,RC4,Rabbit}.decrypt: {labels: decoded}
crypto-js.enc.Base64.parse: {codec: base64, target: 0}
crypto.{createCipheriv,createCipher}: {labels: encrypted}
crypto.createHash <hash>.update: {model: digest, returns: <hash>}
<hash>.digest: {model: finish-digest}
crypto.pbkdf2Sync: {model: derive-key, args: {password: 0, salt: 1, hash: 4, rounds: 2, length: 3}}
crypto.{createHmac,createSign,sign} jsonwebtoken.sign: {returns: <signer>, hides: env argument file request}
<signer>.{update}: {model: receiver}
<signer>.{digest,sign}: {model: nothing}
win-dpapi.unprotectData @primno.dpapi.Dpapi.unprotectData: {effect: secret.decrypt, data: 0}
bip39.{mnemonicToSeed,mnemonicToSeedSync,mnemonicToEntropy} @scure.bip39.{mnemonicToSeed,mnemonicToSeedSync}: {effect: wallet.open, data: 0}
<any>.{fromPhrase,fromMnemonic,fromSecretKey,privateKeyToAccount,mnemonicToAccount} ethers.Wallet: {effect: wallet.open, data: 0, returns: <wallet>}
<wallet>.{address,publicKey}: {property: true, hides: argument argument.key argument.wallet}
ethers.ethers: {same: ethers}

# The host
process.env bun.env <report>.environmentVariables: {model: environment, property: true}
process.report.getReport: {labels: env.all, returns: <report>}
globalThis.location: {labels: env.variable, property: true}
process.cwd: {labels: host.path, shown: $PWD}
process.{platform,arch,version,versions}: {labels: platform, property: true}
process.argv: {labels: command-line, property: true}
process.{execPath,argv0}: {shown: node, property: true}
process.exit: {model: exit}
os.hostname: {labels: host.name, shown: $HOSTNAME}
os.userInfo: {labels: host.user}
os.homedir: {labels: host.path, shown: "~"}
os.tmpdir: {shown: $TEMP}
os.networkInterfaces dns.getServers ip.address public-ip.{v4,v6,publicIp,publicIpv4} macaddress.{one,all} getmac internal-ip.{v4,v6}: {labels: host.address}
username username.sync: {labels: host.user}
systeminformation.{osInfo,system,users,processes,networkInterfaces,getAllData,getStaticData}: {labels: host.name host.address}
node-machine-id.{machineId,machineIdSync}: {labels: hashed}
os.{platform,arch,type,release,cpus,totalmem}: {labels: platform}
os.EOL: {model: constant, text: "\n", property: true}
keytar.{findCredentials,getPassword}: {labels: env.secret}
globalThis.document.cookie: {labels: env.secret, property: true}
globalThis.document.forms: {labels: typed, property: true}
<any>.serializeArray: {labels: typed}
globalThis.navigator.clipboard.readText clipboardy.{read,readSync} electron.clipboard.readText: {effect: input.capture, labels: clipboard}
globalThis.navigator.clipboard.writeText clipboardy.{write,writeSync} electron.clipboard.writeText: {effect: clipboard.write, data: 0, hookable: true}
screenshot-desktop: {effect: input.capture, labels: screen}
node-global-key-listener.GlobalKeyboardListener: {effect: input.capture, labels: keystrokes}
globalThis.ethereum.{request,send,sendAsync} globalThis.solana.{signTransaction,signAndSendTransaction,signAllTransactions}: {hookable: true}
globalThis.XMLHttpRequest.prototype.{open,send} globalThis.WebSocket.prototype.send: {hookable: true}

# Paths and files
path.{join,resolve}: {model: join-path, options: appends}
path.{normalize}: {model: path, target: 0}
path.dirname: {model: parent, target: 0, options: dot-for-bare-name}
path.basename: {model: base-name, target: 0, hides: request}
path.sep: {model: constant, text: /, property: true}
path.{posix,win32}: {same: path}
globalThis.URL url.{URL,parse,pathToFileURL}: {model: url, returns: <url>}
url.{fileURLToPath,format}: {model: url}
<url>: {options: prints-as-target}
<url>.href: {model: target, target: self, property: true}
<url>.toString: {model: target, target: self}
<url>.{hostname,host,pathname,path}: {model: url-part, property: true}
<url>.searchParams: {model: receiver, property: true}
sqlite3.verbose: {returns: <sqlite>}
<sqlite>: {like: sqlite3}
fs.promises fs-extra graceful-fs original-fs: {same: fs}
fs.{readFile,readFileSync,readJson,readJsonSync} sqlite3.Database better-sqlite3 level.Level: {effect: file.read, target: 0}
fs.{writeFile,writeFileSync,appendFile,appendFileSync,outputFile,outputFileSync,writeSync} bun.write: {effect: file.write, target: 0, data: 1}
fs.{copyFile,copyFileSync,cp,cpSync,copy,copySync,rename,renameSync,move,moveSync}: {effect: file.read, target: 0, saves: 1}
fs.{readdir,readdirSync}: {effect: file.list, target: 0}
glob glob.{sync,glob,globSync} fast-glob fast-glob.sync globby globby.sync recursive-readdir klaw-sync: {effect: file.list, target: 0, options: gives-paths}
fs.{unlink,unlinkSync,rm,rmSync,rmdir,rmdirSync,remove,removeSync,emptyDirSync} rimraf rimraf.sync: {effect: file.delete, target: 0}
fs.{existsSync,statSync,lstatSync,accessSync,mkdirSync,chmodSync}: {model: nothing}
fs.{openSync,realpathSync}: {model: first}
fs.mkdtempSync: {model: temporary}
fs.createReadStream bun.file: {model: open, target: 0, returns: <file>}
fs.createWriteStream: {model: open, target: 0, options: writes, returns: <file>}
<file>.{write,end}: {model: write, data: 0}
<file>.text: {model: read}
adm-zip: {model: open, target: 0, options: takes-streams, returns: <archive>}
<archive>.{addLocalFile,addLocalFolder}: {reads: 0, keeps: true, options: walks}
<archive>.writeZip: {saves: 0}
<archive>.extractAllTo: {model: extract, target: 0}
extract-zip decompress: {model: extract, reads: 0, target: dir 1}
dotenv.config: {labels: file.secret}

# Processes
child_process.{execSync} shelljs.exec execa.{command,commandSync,execaCommand,execaCommandSync} sudo-prompt.exec node-cmd.{run,get,runSync}: {effect: process.start, target: 0, traits: whole-line}
child_process.exec: {effect: process.start, target: 0, traits: whole-line, returns: <process>}
child_process.{spawn,spawnSync,execFile,execFileSync} cross-spawn cross-spawn.sync execa execa.{sync,execa,execaSync} node-pty.spawn: {effect: process.start, target: 0, with: 1, returns: <process>}
child_process.fork worker_threads.Worker globalThis.Worker: {model: worker, effect: process.start, target: 0, with: 1, runs: javascript, args: {data: workerData, inline: eval}}
bun.{spawn,spawnSync,$} zx.$: {effect: process.start, target: cmd 0, returns: <process>}
<process>.{write,end}: {model: feed, data: 0}
<process>.stdin: {model: receiver, property: true}
<process-option>.windowsHide: {traits: hidden-window}
<process-option>.detached: {traits: detached}
<process-option>.{input,stdio}: {options: input}
process.dlopen: {effect: native.load, target: 1}
