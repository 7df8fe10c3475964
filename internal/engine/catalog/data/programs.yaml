# What programs and cmdlets do. Selectors name options; "input" is what is piped in.
# The trait built-in keeps a shell's own commands out of the capabilities.

# Interpreters: target is the code, data the script, uploads an encoded command.
sh bash zsh dash ksh ash: {model: interpreter, runs: shell, target: -c, data: 0}
source: {model: interpreter, runs: shell, data: 0, traits: built-in}
eval: {model: interpreter, runs: shell, greedy: true, traits: built-in}
python pythonw py pyw pypy: {model: interpreter, runs: python, target: -c, data: 0, takes: -m -W -X}
node nodejs bun deno tsx ts-node javascript: {model: interpreter, runs: javascript, target: -e --eval -p --print, data: 0, takes: -r --require --import --loader}
cmd: {model: interpreter, runs: batch, windows: true, greedy: true, target: /c /k /r}
powershell pwsh:
  model: interpreter
  runs: powershell
  windows: true
  greedy: true
  target: -command -c -co -com -comm /c /command
  uploads: -e -ec -en -enc -enco -encod -encode -encoded -encodedcommand
  data: -file -f 0
  takes: -windowstyle -window -win -w -executionpolicy -ep -ex -exec -version -inputformat -outputformat
iex invoke-expression: {model: interpreter, runs: powershell, windows: true, target: -command 0}
perl ruby php osascript wscript cscript msiexec rundll32 java: {model: interpreter, data: -jar /i 0, windows: true}
mshta regsvr32: {effect: net.send, target: any-url, windows: true, traits: runs-response}

# Programs that start others
sudo doas pkexec: {model: wrapper, traits: built-in elevated, takes: -u}
exec command time timeout nice stdbuf call xargs npx cross-env busybox: {model: wrapper, traits: built-in, takes: -u}
env: {model: wrapper, labels: env.all, traits: built-in}
nohup setsid: {model: wrapper, traits: built-in detached}
start open xdg-open: {model: wrapper, windows: true, traits: built-in}
start-process saps invoke-item ii: {model: wrapper, windows: true, target: -filepath -path, data: -argumentlist -args, takes: -windowstyle -verb -workingdirectory, traits: built-in}

# The network
curl:
  model: download
  effect: net.send
  target: --url any-url 0
  saves: -o --output -outfile
  uploads: -T --upload-file
  takes: -d --data --data-raw --data-binary --data-urlencode --json -F --form -H --header -X --request -A --user-agent -u --user -b -e -m --max-time --connect-timeout --retry -w -x --proto
wget: {model: download, effect: net.send, target: any-url 0, saves: -O --output-document, uploads: --post-file, takes: --post-data --header -P -U -t -T -o, traits: saves-by-name}
invoke-webrequest iwr invoke-restmethod irm: {effect: net.send, windows: true, target: -uri any-url 0, saves: -outfile -o -out, uploads: -infile, takes: -method -body -headers -contenttype -useragent}
start-bitstransfer: {effect: net.send, windows: true, target: -source 0, saves: -destination 1}
certutil bitsadmin: {effect: net.send, windows: true, target: any-url, saves: last}
nc ncat netcat telnet: {model: netcat, calls: -e -c --exec --sh-exec, takes: -w -p -q}
nslookup dig host resolve-dnsname: {effect: net.send, target: any-url 0, takes: -t, traits: dns}
ping traceroute tracert: {effect: net.send, target: any-url 0, takes: -c -n -t -W -w, traits: dns, labels: command.output}
openssl: {uploads: -in, saves: -out, data: input, windows: true}
ftp tftp sftp ssh: {effect: net.send, target: any-url, takes: -i -p -o -l -R -L}
scp rsync: {effect: net.send, target: last, uploads: 0, takes: -i -P}

# The host
whoami id logname: {labels: host.user}
hostname systeminfo: {labels: host.name}
uname: {labels: platform command.output}
ps netstat ss w who last lsof arp route df mount tasklist wmic: {labels: host.address command.output}
pwd: {labels: host.path, shown: $PWD, traits: built-in}
ifconfig ipconfig ip getmac: {labels: host.address}
printenv set: {labels: env.all, traits: built-in}
pbpaste xclip xsel get-clipboard: {effect: input.capture, labels: clipboard}
mktemp: {model: temporary}

# Files and text
printf: {model: printf, traits: built-in}
read: {model: read-variables, takes: -p -t -n -d, traits: built-in}
echo write-output write-host: {model: echo, traits: built-in}
cd pushd popd exit true false test [ export unset shift sleep rem cls pause title: {model: nothing, traits: built-in}
cat type head tail get-content gc: {model: cat, target: -path, takes: -n -c}
base64: {model: filter-codec, codec: base64, takes: -w, traits: -d -D --decode}
base32: {model: filter-codec, codec: base32, takes: -w, traits: -d --decode}
xxd: {model: filter-codec, codec: hex, takes: -c, traits: -r}
gzip: {model: filter-codec, codec: gzip, traits: -d}
gunzip zcat: {codec: gzip, target: input}
tee out-file set-content add-content: {effect: file.write, windows: true, target: -filepath -path 0, data: input -value 1}
cp mv install: {effect: file.read, target: 0, saves: 1, takes: -m}
copy move xcopy copy-item move-item: {effect: file.read, windows: true, target: -path 0, saves: -destination 1}
ls dir find get-childitem: {effect: file.list, target: 0}
rm shred: {model: remove}
del rmdir rd erase remove-item: {model: remove, windows: true}
unzip expand-archive: {model: extract, windows: true, uploads: -path -literalpath 0, target: -d -destinationpath}
tar: {model: extract, uploads: -f --file, data: input, target: -C --directory}
join-path: {model: join-path, traits: built-in}
