# What Python's APIs do. A key lists dotted names, with braces as in a shell;
# a name in angle brackets is a type. Behaviour in engine/catalog explains the fields.

# Built-ins
__builtin__ __builtins__ builtins.__builtins__ six.moves.builtins: {same: builtins}
builtins.{exec,eval} six.exec_ timeit.{timeit,repeat,Timer} cProfile.run profile.run pdb.run <any>.{runsource,runcode}: {effect: code.eval, target: 0 source}
builtins.compile marshal.dumps ast.{parse,literal_eval} textwrap.dedent inspect.cleandoc: {model: first}
builtins.execfile runpy.run_path: {model: run-file, target: 0}
imp.load_source importlib.util.spec_from_file_location importlib.machinery.SourceFileLoader: {model: run-file, target: 1}
types.{FunctionType,LambdaType}: {effect: code.eval, target: 0}
builtins.__import__ importlib.__import__: {model: import, options: outermost}
importlib.import_module sys.modules.[] sys.modules.get: {model: import}
builtins.getattr: {model: get-attribute}
builtins.setattr: {model: set-attribute}
builtins.{vars,locals}: {model: variables}
builtins.globals: {model: variables, options: global}
builtins.dir: {model: names}
builtins.__bytecode__: {model: bytecode}
builtins.{str,unicode,format}: {model: string}
builtins.repr: {model: repr}
builtins.{bytes,memoryview}: {model: bytes}
builtins.bytearray: {model: bytes, options: mutable}
builtins.{bytes,bytearray}.fromhex: {codec: hex, target: 0}
builtins.{str,bytes}.{join,format,decode,encode,replace,strip,lower,upper,split}: {model: method}
builtins.{str,bytes}.maketrans string.maketrans: {model: translation}
builtins.{int,long}: {model: integer, hides: request}
builtins.float: {model: float}
builtins.{chr,unichr}: {model: character}
builtins.ord: {model: code}
builtins.round: {model: calculate, text: round-to-even}
builtins.{abs,pow,divmod,bin,oct,hex} math.{floor,ceil,trunc,sqrt,pow} operator.{add,sub,mul,floordiv,mod,pow,xor}: {model: calculate}
string.ascii_lowercase: {model: constant, property: true, text: abcdefghijklmnopqrstuvwxyz}
string.ascii_uppercase: {model: constant, property: true, text: ABCDEFGHIJKLMNOPQRSTUVWXYZ}
string.ascii_letters: {model: constant, property: true, text: abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ}
string.digits: {model: constant, property: true, text: "0123456789"}
builtins.len: {model: length}
builtins.{list,tuple,set,frozenset,iter,aiter} collections.deque: {model: list}
builtins.dict collections.OrderedDict weakref.WeakValueDictionary dataclasses.asdict: {model: record}
builtins.{range,xrange}: {model: range}
builtins.sorted: {model: sorted}
builtins.enumerate: {model: enumerate}
builtins.zip itertools.izip: {model: zip}
itertools.cycle: {model: cycle}
builtins.{next,anext}: {model: next}
builtins.map: {model: map}
builtins.filter: {model: filter}
builtins.reduce functools.reduce: {model: reduce, args: {initial: 2}, calls: 0, target: 1}
builtins.reversed: {model: reversed}
builtins.super: {model: super}
builtins.property functools.cached_property: {model: property}
builtins.staticmethod: {model: static-method}
builtins.classmethod: {model: class-method}
builtins.type: {model: type}
builtins.object: {returns: <object>, options: whole}
builtins.object.__new__ <object>.__new__: {model: new-object}
builtins.object.__setattr__ <object>.__setattr__: {model: set-directly}
builtins.object.__getattribute__: {model: get-attribute}
sys.{exc_info,exception} traceback.{format_exc,format_exception}: {model: caught}
collections.namedtuple: {model: named-tuple}
dataclasses.field attrs.field attr.{ib,field} pydantic.Field: {model: field, target: default 0, calls: default_factory factory}
builtins.{isinstance,issubclass,hasattr,callable,bool,id,hash,any,all}: {model: nothing}
contextlib.{redirect_stdout,redirect_stderr}: {model: redirect}
builtins.print: {model: print, target: file, options: prints}
pprint.pprint: {model: write-to, target: stream 1, data: 0}
operator.attrgetter: {model: getter, returns: builtins.getattr}
operator.itemgetter: {model: getter, returns: operator.getitem}
operator.getitem: {model: get-item}
operator.setitem: {model: set-item}
operator.call: {calls: 0}
<integer>.to_bytes: {model: integer-bytes}
builtins.{exit,quit} sys.exit os.{_exit,abort}: {model: exit}
builtins.{input,raw_input} getpass.getpass: {labels: typed prompted, hookable: true}
sys.stdin.readline click.{confirm,prompt} typer.{confirm,prompt} rich.prompt.{Confirm,Prompt}.ask questionary.{confirm,select} inquirer.{confirm,prompt}: {labels: prompted}
logging.getLogger: {returns: <logger>}
<logger>.{name,level}: {model: nothing, property: true}
functools.wraps inspect.{getargspec,getfullargspec,signature,isfunction,iscoroutinefunction,getsource}: {model: nothing}
functools.update_wrapper: {model: first}
functools.{partial,partialmethod} types.MethodType: {model: partial}
copy.{copy,deepcopy}: {model: copy}
random.seed: {model: seed}
random.randint: {model: random-integer}
random.choice secrets.choice: {model: pick}
contextlib.{closing,nullcontext,contextmanager,asynccontextmanager} weakref.proxy types.MappingProxyType: {model: first}
asyncio.{create_task,ensure_future,wait_for,shield} <any>.create_task: {model: first}
asyncio.run <any>.run_until_complete: {model: await}
asyncio.gather: {model: await-all, target: all}
<promise>.resolve: {model: settle}
typing.cast: {model: target, target: 1}

<any>.{append,appendleft,extend,add,update,insert,put,put_nowait,set,set_result,set_exception,setdefault,write,writelines,attach,set_content,set_payload,add_attachment}: {model: absorb}
<any>.{add_field,add_embed_field,set_description,set_footer,set_author}: {model: absorb}
<any>.{decode}: {model: decode-self}
<any>.{encode,strip,rstrip,lstrip,resolve,absolute,as_posix}: {model: receiver}
<any>.{replace,lower}: {model: if-named}
<any>.{group,groups}: {model: excerpt}
<any>.{sign,sign_transaction,sign_message,sign_msg,sign_typed_data}: {model: nothing}
<any>.{substitute,safe_substitute,format_map}: {model: fill-template}
<any>.{args,value,data,text,body,content,payload,message,msg,result,item,queue,maps,raw,__cause__,__context__,exceptions,__dict__,keywords}: {options: whole}
argparse.ArgumentParser optparse.OptionParser: {returns: <parser>}
<parser>.{parse_args,parse_known_args} <any>.{getoption,getini} docopt.docopt getopt.{getopt,gnu_getopt}: {labels: command-line}
<any>.{command,route,tool,resource,prompt,call_tool,list_tools,add_command,add_url_rule,add_api_route,add_route,set_defaults,websocket} <registrar>.__call__: {model: on-request}
<any>.{get,delete,patch}: {model: on-request, options: routes}
<regexp>: {}
re.sub: {model: substitute}
sys.path.{insert,append} site.addsitedir zipimport.zipimporter: {model: search-path, target: last}
importlib.util.spec_from_loader <any>.load_module: {model: import}
importlib.util.module_from_spec: {model: first}
<any>.setter: {model: setter}

# Functions that call functions
threading.Thread multiprocessing.Process: {calls: target 1, with: args 3, returns: <thread>, options: later}
threading.Timer: {calls: function 1, with: args 2, returns: <thread>, options: later}
_thread.start_new_thread thread.start_new_thread builtins.apply: {calls: 0, with: 1}
atexit.register: {calls: 0, options: later}
asyncio.to_thread: {calls: 0}
<thread>.start: {model: thread}
<any>.run_in_executor: {calls: 1}
<any>.{call_soon,call_soon_threadsafe,callback}: {calls: 0, options: later}
<any>.{call_later,call_at} weakref.finalize: {calls: 1, options: later}
<any>.submit: {calls: 0, returns: <future>}
<any>.apply_async: {calls: 0 func, with: 1 args, returns: <future>}
<future>.{result,get}: {model: target, target: self}
<future>.add_done_callback: {model: done-callback}
setuptools.setup distutils.core.setup numpy.distutils.core.setup skbuild.setup: {model: setup}

# Decoders
base64.{b64decode,standard_b64decode,urlsafe_b64decode,decodebytes,decodestring} binascii.a2b_base64 pybase64.b64decode: {codec: base64, target: 0 s}
base64.b32decode: {codec: base32, target: 0 s}
base64.b32hexdecode: {codec: base32hex, target: 0 s}
base64.b85decode: {codec: base85, target: 0 b}
base64.a85decode: {codec: ascii85, target: 0 b}
base64.z85decode: {codec: z85, target: 0 s}
base64.b16decode binascii.{unhexlify,a2b_hex}: {codec: hex, target: 0 s}
base64.{b64encode,standard_b64encode,urlsafe_b64encode,encodebytes,encodestring} binascii.b2a_base64: {codec: to-base64, target: 0 s}
binascii.{hexlify,b2a_hex}: {codec: to-hex, target: 0}
gzip.GzipFile: {target: fileobj, returns: <gzip>}
<gzip>.read: {codec: inflate, target: self}
<gzip>.write: {model: write-to, target: self, data: 0}
zlib.decompress <inflater>.decompress gzip.decompress: {codec: inflate, target: 0 data}
zlib.decompressobj: {returns: <inflater>}
bz2.BZ2Decompressor: {returns: <bz2>}
bz2.decompress <bz2>.decompress: {codec: bz2, target: 0 data}
lzma.LZMADecompressor: {returns: <lzma>}
lzma.decompress <lzma>.decompress: {codec: lzma, target: 0 data}
brotli.decompress brotlicffi.decompress: {codec: brotli, target: 0 string data}
zstandard.decompress compression.zstd.decompress: {codec: zstd, target: 0 data}
urllib.parse.{unquote,unquote_plus,unquote_to_bytes} urllib.unquote: {codec: percent, target: 0}
urllib.parse.{quote,quote_plus} urllib.{quote,quote_plus}: {model: first}
shlex.quote pipes.quote: {model: first, hides: request}
quopri.decodestring binascii.a2b_qp: {codec: quoted-printable, target: 0}
codecs.decode: {model: decode}
codecs.encode: {model: encode}
marshal.{loads,load}: {model: unmarshal}
json.{dumps} urllib.parse.urlencode urllib.urlencode pickle.dumps yaml.{dump,safe_dump} pprint.pformat: {model: serialise}
json.{loads,load}: {model: parse-json}
pickle.{loads,load} dill.loads cloudpickle.loads: {model: unpickle}
cPickle: {same: pickle}
json.dump pickle.dump: {model: write-to, target: 1 fp, data: 0}
simplejson ujson: {same: json}

<encoding>.{base64,base64codec}: {codec: base64}
<encoding>.hex: {codec: hex}
<encoding>.rot13: {codec: rot13}
<encoding>.{zlib,zip}: {codec: zlib}
<encoding>.bz2: {codec: bz2}
<encoding>.uu: {codec: uu}
<encoding>.{unicodeescape,stringescape,rawunicodeescape}: {codec: unicode-escape}
<encoding>.{latin1,iso88591}: {codec: latin-1}
<encoding>.{utf16,u16}: {codec: utf-16}
<encoding>.utf16le: {codec: utf-16le}
<encoding>.utf16be: {codec: utf-16be}
<encoding>.{utf32,u32}: {codec: utf-32}

# Ciphers and digests
cryptography.fernet.Fernet: {model: cipher, args: {key: 0 key}, returns: <cipher>}
fernet: {same: cryptography.fernet}
Crypto.Cipher.{AES,ARC4,DES3}.new: {model: cipher, args: {key: 0 key, iv: 2 iv IV nonce, mode: mode}, returns: <cipher>}
Crypto.Cipher.AES.{MODE_CBC,MODE_ECB,MODE_CTR,MODE_CFB,MODE_OFB,MODE_GCM}: {}
Crypto.Util.Padding.unpad: {model: unpad}
Cryptodome: {same: Crypto}
cryptography.hazmat.primitives.ciphers.Cipher <cipher>.{decryptor}: {model: cipher, returns: <cipher>}
cryptography.hazmat.primitives.ciphers.algorithms.AES: {model: cipher, args: {key: 0 key}, returns: <cipher>}
cryptography.hazmat.primitives.ciphers.modes.{CBC,ECB,CTR,CFB,CFB8,OFB,GCM}: {model: cipher, args: {iv: 0}, returns: <cipher>}
<cipher>.{decrypt,decrypt_and_verify,update}: {model: decrypt}
<cipher>.finalize: {model: constant}
<cipher>.{encrypt,encrypt_and_digest}: {labels: encrypted}
hashlib.md5 md5.{new,md5}: {model: digest, codec: md5, returns: <hash>}
hashlib.sha1: {model: digest, codec: sha1, returns: <hash>}
hashlib.sha256: {model: digest, codec: sha256, returns: <hash>}
hashlib.sha512: {model: digest, codec: sha512, returns: <hash>}
hashlib.new <hash>.update: {model: digest, returns: <hash>}
<hash>.digest: {model: finish-digest}
<hash>.hexdigest: {model: finish-digest, codec: to-hex}
hashlib.pbkdf2_hmac: {model: derive-key, args: {password: 1, salt: 2, hash: 0, rounds: 3, length: 4}}
hmac.{new,digest,HMAC} uuid.{uuid3,uuid5} hashlib.{sha224,sha384,blake2b,blake2s,sha3_256} zlib.crc32 jwt.encode: {model: nothing}
win32crypt.CryptUnprotectData ctypes.windll.crypt32.CryptUnprotectData: {effect: secret.decrypt, data: 0}
<any>.{from_mnemonic,from_key,privateKeyToAccount,from_secret_key,from_base58_string} tronpy.keys.PrivateKey: {effect: wallet.open, data: 0, returns: <wallet>}
<wallet>.{address,public_key,pubkey}: {property: true, hides: argument argument.key argument.wallet}

# The host
os.{environ,environb}: {model: environment, property: true}
os.{getenv,getenvb}: {model: variable}
posix nt: {same: os}
socket.{gethostname,getfqdn} platform.node: {labels: host.name, shown: $HOSTNAME}
platform.uname os.uname: {model: uname}
getpass.getuser os.getlogin pwd.{getpwuid,getpwall} psutil.users: {labels: host.user, shown: $USER}
os.{getcwd,getcwdu}: {labels: host.path, shown: $PWD}
psutil.process_iter: {labels: command.output}
uuid.getnode geocoder.ip getmac.get_mac_address netifaces.ifaddresses psutil.net_if_addrs <socket>.getsockname: {labels: host.address}
platform.{system,machine,platform,release,version,architecture,processor,python_version}: {labels: platform}
sys.{platform,version,version_info} os.name: {labels: platform, property: true}
sys.argv: {labels: command-line, property: true}
sys.executable: {shown: python, property: true}
locale.{getdefaultlocale,getlocale} sys.gettrace ctypes.windll.kernel32.{IsDebuggerPresent,GetUserDefaultUILanguage}: {labels: gate}
datetime.{datetime,date}.{now,today,utcnow}: {labels: gate}
browser_cookie3.{load,chrome,chromium,firefox,edge,brave,opera,opera_gx,vivaldi,safari} browserhistory.get_browserhistory: {labels: store.secret}
keyring.{get_password,get_credential} google.colab.userdata.get: {labels: env.secret}
boto3.{Session,session.Session}: {returns: <aws-session>}
<aws-session>.get_credentials: {labels: file.secret}
pyperclip.{paste,waitForPaste,waitForNewPaste} clipboard.paste win32clipboard.GetClipboardData <any>.clipboard_get: {effect: input.capture, labels: clipboard}
pyperclip.copy clipboard.copy win32clipboard.SetClipboardText <any>.clipboard_append: {effect: clipboard.write, data: 0}
pynput.keyboard.Listener keyboard.{on_press,on_release,hook,read_key,read_event,record}: {effect: input.capture, labels: keystrokes}
PIL.ImageGrab.grab pyautogui.screenshot pyscreenshot.grab mss.mss cv2.VideoCapture: {effect: input.capture, labels: screen, returns: <image>}
<image>.{save}: {saves: 0 fp}
<image>.shot: {saves: output}
cv2.imwrite: {effect: file.write, target: 0, data: 1}

# Paths and files
os.path.join: {model: join-path}
os.path.{abspath,realpath,normpath,normcase,relpath} os.{fspath,fsdecode}: {model: path, target: 0}
os.path.dirname: {model: parent, target: 0}
os.path.basename: {model: base-name, target: 0, hides: request}
os.path.{expanduser,expandvars}: {model: expand, target: 0}
os.path.{exists,isfile,isdir,getsize,islink} os.{access,stat,chmod,makedirs,mkdir,chdir,close}: {model: nothing}
os.{sep,path.sep}: {model: constant, text: /, property: true}
posixpath ntpath: {same: os.path}
tempfile.gettempdir: {shown: $TEMP}
tempfile.{mktemp,mkdtemp,TemporaryDirectory}: {model: temporary}
tempfile.mkstemp: {model: temporary, options: with-descriptor}
tempfile.{NamedTemporaryFile,TemporaryFile}: {model: temporary, returns: <file>}
site.getusersitepackages distutils.sysconfig.get_python_lib sysconfig.get_path <folders>.[]: {shown: site-packages}
site.getsitepackages sysconfig.get_paths: {returns: <folders>}
builtins.{open,file} io.open codecs.open os.fdopen aiofiles.open gzip.open: {model: open, args: {mode: 1 mode}, target: 0 file, returns: <file>}
os.open: {model: first}
<file>.{read,getvalue,getbuffer}: {model: read}
<file>.{readlines}: {model: read-lines}
<file>.{write,writelines}: {model: write, data: 0}
<file>.name: {model: target, target: self, property: true}
io.{BytesIO,StringIO} StringIO.StringIO cStringIO.StringIO: {model: stream, returns: <memory>}
<memory>: {like: <file>}
<memory>.write: {model: write, data: 0, options: no-file}
os.write: {effect: file.write, target: 0, data: 1}
shutil.copyfileobj: {model: write-to, target: 1, data: 0}
shutil.{copy,copy2,copyfile,copytree,move} os.{rename,replace}: {effect: file.read, target: 0 src, saves: 1 dst}
sqlite3.connect wave.open: {effect: file.read, target: 0 database}
configparser.{ConfigParser,RawConfigParser}: {returns: <settings>}
<settings>.read: {reads: 0, keeps: true}
linecache.getlines: {effect: file.read, target: 0}
dotenv.dotenv_values: {effect: file.read, target: 0, labels: file.secret}
os.{listdir,scandir}: {effect: file.list, target: 0 path}
os.walk: {effect: file.list, target: 0 top, options: walks}
glob.{glob,iglob}: {effect: file.list, target: 0, options: gives-paths}
os.{remove,unlink,rmdir,removedirs}: {effect: file.delete, target: 0 path}
shutil.rmtree: {effect: file.delete, target: 0 path}
pathlib.{Path,PurePath,PosixPath,WindowsPath} <path>.{/,joinpath}: {model: join-path, returns: <path>}
pathlib.Path.home: {labels: host.path, shown: "~", returns: <path>}
pathlib.Path.cwd: {labels: host.path, shown: $PWD, returns: <path>}
<path>: {options: prints-as-target}
<path>.{resolve,absolute,with_suffix}: {model: path, target: self, returns: <path>}
<path>.as_posix: {model: target, target: self}
<path>.expanduser: {model: expand, target: self, returns: <path>}
<path>.parent: {model: parent, target: self, returns: <path>, property: true}
<path>.name: {model: base-name, target: self, property: true}
<path>.open: {model: open, args: {mode: 0 mode}, target: self, returns: <file>}
<path>.{read_text,read_bytes}: {effect: file.read, target: self}
<path>.{write_text,write_bytes}: {effect: file.write, target: self, data: 0 data}
<path>.{glob,rglob,iterdir}: {effect: file.list, target: self, options: gives-paths}
<path>.{unlink,rmdir}: {effect: file.delete, target: self}
<path>.{exists,is_file,is_dir,mkdir,chmod,stat}: {model: nothing}
zipfile.ZipFile tarfile.{open,TarFile} py7zr.SevenZipFile pyzipper.AESZipFile: {model: open, args: {mode: 1 mode}, target: 0 file fileobj name, returns: <archive>, options: takes-streams}
<archive>.{write,add}: {model: write, reads: 0}
<archive>.writestr: {model: write, data: 1}
<archive>.extractall: {model: extract, target: 0 path}
<archive>.extract: {model: extract, target: 1 path}
shutil.unpack_archive: {model: extract, reads: 0, target: 1 extract_dir}
shutil.make_archive: {model: pack, target: 0 base_name, reads: 2 root_dir, options: walks}
pkgutil.get_data pkg_resources.resource_string importlib.resources.{read_text,read_binary}: {model: package-data}
pkg_resources.resource_filename importlib.resources.{files,path}: {model: package-data, options: gives-paths, returns: <path>}

# Processes
os.{system,popen,popen2,popen3,popen4,startfile} commands.{getoutput,getstatusoutput} subprocess.{getoutput,getstatusoutput}: {effect: process.start, target: 0 cmd command}
subprocess.{run,call,check_call,check_output} pty.spawn pexpect.{run,spawn} asyncio.create_subprocess_shell: {effect: process.start, target: 0 args}
subprocess.Popen: {effect: process.start, target: 0 args, returns: <process>}
os.{execv,execve,execvp,execvpe,execl,execle,execlp,execlpe,posix_spawn,posix_spawnp}: {model: replace-process, effect: process.start, target: 0}
os.{spawnl,spawnle,spawnlp,spawnv,spawnve,spawnvp}: {model: replace-process, effect: process.start, target: 1}
distutils.spawn.spawn: {effect: process.start, target: 0 cmd}
shlex.split: {model: split-command}
asyncio.create_subprocess_exec: {effect: process.start, target: all}
ctypes.windll.shell32.{ShellExecuteW,ShellExecuteA} win32api.ShellExecute: {effect: process.start, target: 2, with: 3}
ctypes.windll.kernel32.WinExec: {effect: process.start, target: 0}
<process>.{communicate,write}: {model: feed, data: 0 input}
<process>.stdin: {model: receiver, property: true}
subprocess.{CREATE_NEW_PROCESS_GROUP,CREATE_NEW_CONSOLE,BELOW_NORMAL_PRIORITY_CLASS,HIGH_PRIORITY_CLASS}: {model: constant, property: true}
<process-option>.{creationflags,startupinfo}: {traits: hidden-window}
<process-option>.{start_new_session,preexec_fn}: {traits: detached}
<process-option>.{stdin,input}: {options: input}
os.dup2: {effect: process.redirect, data: 0}
ctypes.{CDLL,WinDLL,PyDLL} ctypes.{cdll,windll}.LoadLibrary: {effect: native.load, target: 0, returns: <library>}
<library>.{system,popen} ctypes.cdll.msvcrt.system: {effect: process.start, target: 0}
ctypes.memmove ctypes.windll.kernel32.{RtlMoveMemory,WriteProcessMemory} ctypes.cdll.msvcrt.memcpy: {effect: native.load, data: all, traits: in-memory}
winreg.{OpenKey,OpenKeyEx,CreateKey,CreateKeyEx}: {target: 1 sub_key, returns: <registry-key>}
<registry-key>: {options: prints-as-target}
winreg.{SetValueEx,SetValue}: {effect: registry.write, target: 0, data: last}
_winreg: {same: winreg}
