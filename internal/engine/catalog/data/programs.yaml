# What programs and cmdlets do. Selectors name options; "input" is what is piped in.
# Each language's folder adds the programs that run it.

# Interpreters of languages that have no front end
perl ruby lua luajit rscript osascript: {model: interpreter, target: -e, args: {script: 0}, takes: -I -M}
php: {model: interpreter, target: -r, args: {script: -f 0}}
tclsh julia groovy swift elixir go: {model: interpreter, args: {script: 0}, verbs: run}
wscript cscript java: {model: interpreter, args: {script: -jar 0}, windows: true}
msiexec rundll32: {model: loader, target: /i /package 0, windows: true}
mshta regsvr32: {effect: net.send, target: any-url, windows: true, traits: runs-response}

# Programs that start others
sudo doas pkexec: {model: wrapper, options: built-in, traits: elevated, takes: -u}
exec command time timeout nice stdbuf call xargs npx cross-env busybox: {model: wrapper, options: built-in, takes: -u}
env: {model: wrapper, labels: env.all, options: built-in}
nohup setsid: {model: wrapper, options: built-in, traits: detached}
start open xdg-open: {model: wrapper, windows: true, options: built-in opens-pages}
start-process saps invoke-item ii: {model: wrapper, windows: true, target: -filepath -path, with: -argumentlist -args, takes: -windowstyle -verb -workingdirectory, options: built-in}

# The network
curl:
  model: download
  effect: net.send
  target: --url any-url 0
  saves: -o --output -outfile
  flags: -O
  reads: -T --upload-file
  takes: -d --data --data-raw --data-binary --data-urlencode --json -F --form -H --header -X --request -A --user-agent -u --user -b -e -m --max-time --connect-timeout --retry -w -x --proto
wget: {model: download, effect: net.send, target: any-url 0, saves: -O --output-document, reads: --post-file, takes: --post-data --header -P -U -t -T -o, options: saves-by-name}
invoke-webrequest iwr invoke-restmethod irm: {effect: net.send, windows: true, target: -uri any-url 0, saves: -outfile -o -out, reads: -infile, takes: -method -body -headers -contenttype -useragent}
start-bitstransfer: {effect: net.send, windows: true, target: -source 0, saves: -destination 1}
certutil bitsadmin: {effect: net.send, windows: true, target: any-url, saves: last}
nc ncat netcat telnet: {model: netcat, args: {program: -e -c --exec --sh-exec}, takes: -w -p -q}
nslookup dig host resolve-dnsname: {effect: net.send, target: any-url 0, takes: -t, traits: dns}
ping traceroute tracert: {effect: net.send, target: any-url 0, takes: -c -n -t -W -w, traits: dns, labels: command.output}
openssl: {reads: -in, saves: -out, data: input, windows: true}
ftp tftp sftp ssh: {effect: net.send, target: any-url, takes: -i -p -o -l -R -L}
scp rsync: {effect: net.send, target: last, reads: 0, takes: -i -P}

# The host
whoami id logname: {labels: host.user}
hostname systeminfo: {labels: host.name}
uname: {labels: platform command.output}
ps netstat ss w who last lsof arp route df mount tasklist wmic: {labels: host.address command.output}
pwd: {labels: host.path, shown: $PWD, options: built-in}
ifconfig ipconfig ip getmac: {labels: host.address}
printenv set: {labels: env.all, options: built-in}
pbpaste xclip xsel get-clipboard: {effect: input.capture, labels: clipboard}
mktemp: {model: temporary}

# Files and text
printf: {model: printf, options: built-in}
read: {model: read-variables, takes: -p -t -n -d, options: built-in}
echo write-output write-host: {model: echo, options: built-in}
cd pushd popd exit true false test [ export unset shift sleep rem cls pause title: {model: nothing, options: built-in}
cat type head tail get-content gc: {model: cat, target: -path, takes: -n -c}
base64: {model: filter-codec, codec: base64, takes: -w, decodes-with: -d -D --decode}
base32: {model: filter-codec, codec: base32, takes: -w, decodes-with: -d --decode}
xxd: {model: filter-codec, codec: hex, takes: -c, decodes-with: -r}
gzip: {model: filter-codec, codec: gzip, decodes-with: -d}
gunzip zcat: {codec: gzip, target: input}
tee out-file set-content add-content: {effect: file.write, windows: true, target: -filepath -path 0, data: input -value 1}
cp mv install: {effect: file.read, target: 0, saves: 1, takes: -m}
copy move xcopy copy-item move-item: {effect: file.read, windows: true, target: -path 0, saves: -destination 1}
ls dir find get-childitem: {effect: file.list, target: 0}
rm shred: {model: remove}
del rmdir rd erase remove-item: {model: remove, windows: true}
unzip expand-archive: {model: extract, windows: true, reads: -path -literalpath 0, target: -d -destinationpath}
tar bsdtar gtar: {model: tar, flags: -c, takes: --exclude, reads: -f --file, data: input, target: -C --directory}
join-path: {model: join-path, options: built-in}

# More clients
aria2c axel: {model: download, effect: net.send, target: any-url 0, saves: -o --out --output, takes: -d --dir -x -n, options: saves-by-name}
http https xh xhs curlie: {effect: net.send, target: any-url, saves: -o --output, takes: -a --auth}
lwp-request lynx w3m websocat wscat grpcurl: {effect: net.send, target: any-url -c --connect, takes: -d -x -H}
lwp-download: {effect: net.send, target: 0, saves: 1}
lftp smbclient: {effect: net.send, target: any-url, takes: -e -c -u -U}
ncftpput: {effect: net.send, target: 0, reads: last, takes: -u -p -P}
pscp: {effect: net.send, target: last, reads: 0, takes: -i -P -l}
drill kdig whois: {effect: net.send, target: any-url 0, traits: dns}
mail mailx sendmail msmtp mutt: {effect: net.send, target: last, reads: -A -a, takes: -s -f -r, traits: mail}
swaks: {effect: net.send, target: -s --server -t --to, takes: -f --from --body --attach, traits: mail}
send-mailmessage: {effect: net.send, windows: true, target: -smtpserver, reads: -attachments, takes: -to -from -subject -body, traits: mail}
mosquitto_pub: {effect: net.send, target: -h --host -L --url, reads: -f --file, takes: -t -m -p -u -P}
redis-cli psql mysql mariadb mongosh: {effect: net.send, target: -h --host any-url, takes: -c -e --eval -U -u -d}

# Programs with subcommands, which follow the name after a dot
git: {model: subcommand, takes: -b --branch --depth -C -c}
git.clone: {model: clone, target: 0, saves: 1}
aws gcloud gsutil az gh netsh security secret-tool 7z 7za: {model: subcommand, takes: --endpoint-url --profile --region}
aws.s3.{cp,mv,sync}: {model: transfer, address: "https://s3.amazonaws.com/", args: {endpoint: --endpoint-url}}
gsutil.{cp,mv,rsync} gcloud.storage.{cp,mv,rsync}: {model: transfer, address: "https://storage.googleapis.com/"}
gh.gist.create: {effect: net.send, address: "https://api.github.com/gists/", reads: last, data: input}
gh.auth.token gcloud.auth.{print-access-token,print-identity-token} az.account.get-access-token aws.configure.export-credentials: {labels: env.secret}
security.{find-generic-password,find-internet-password} secret-tool.{lookup,search}: {labels: env.secret}
security.dump-keychain netsh.wlan.show.{profile,profiles}: {labels: file.secret}
7z.a 7za.a: {reads: last, saves: 0, options: walks}

# More archives, decoders and captures
zip: {reads: last, saves: 0, takes: -P -x, options: walks}
compress-archive: {windows: true, reads: -path -literalpath 0, saves: -destinationpath 1, options: walks}
bzip2: {model: filter-codec, codec: bz2, decodes-with: -d}
xz: {model: filter-codec, codec: lzma, decodes-with: -d}
zstd: {model: filter-codec, codec: zstd, decodes-with: -d}
wl-paste: {effect: input.capture, labels: clipboard}
screencapture scrot gnome-screenshot: {effect: input.capture, labels: screen, saves: -f last}
