# Kinds of text. Class in class.go explains the fields. Texts are matched in
# lower case with forward slashes, and … stands for a part that is not known.

# Places that honest packages have little reason to contact unasked.
site.catcher:
  noun: a request catcher
  hosts: >-
    burpcollaborator.net oastify.com interact.sh interactsh.com oast.{pro,live,site,online,fun,me} webhook.site
    requestbin.{com,net} requestb.in requestcatcher.com pipedream.net hookbin.com hookb.in beeceptor.com
    requestrepo.com dnslog.{cn,pw,link,biz,store} ceye.io canarytokens.{com,org} postb.in ptsv2.com ptsv3.com
    mockbin.{org,io} mockapi.io smee.io webhook.cool webhook-test.com requestinspector.com rbaskets.in xss.ht bxss.me
    eyes.sh dnsbin.zhack.ca r87.me iplogger.{org,com,ru,co} grabify.link 2no.co yip.su
site.tunnel:
  noun: a tunnel
  customers: true
  hosts: >-
    ngrok.{io,app,dev} ngrok-free.{app,dev} trycloudflare.com loca.lt localtunnel.me serveo.net localhost.run
    lhr.life pagekite.me portmap.{io,host} ply.gg playit.gg pinggy.{link,io} devtunnels.ms bore.pub telebit.io
    tunnelto.dev zrok.io cpolar.{cn,io,top} duckdns.org ddns.net hopto.org zapto.org no-ip.{org,biz} sytes.net
    servehttp.com dynu.net nip.io sslip.io onion
site.chat:
  noun: a chat webhook
  needs: webhooks/ gateway? api.telegram.org hooks.slack.com access_token= /hook/ send?key=
  pattern: 'discord\.com/api/gateway\?token=[\w-]{20,}\.|discord(app)?\.com/api/(v\d+/)?webhooks/\d|api\.telegram\.org/bot(\d|…:\w)|hooks\.slack\.com/services/t\w|dingtalk\.com/robot/send\?access_token=\w|feishu\.cn/open-apis/bot/v2/hook/\w|weixin\.qq\.com/cgi-bin/webhook/send\?key=\w'
site.paste:
  noun: a paste site
  hosts: >-
    pastebin.{com,pl} paste.{ee,rs,bingner.com,c-net.org} hastebin.com rentry.{co,org} ghostbin.{com,co} dpaste.{com,org}
    termbin.com controlc.com justpaste.it pastes.io paste.fo pastefy.app textbin.net glot.io sprunge.us ix.io
    npoint.io jsonkeeper.com pst.klgrth.io
site.share:
  noun: a file-sharing site
  hosts: >-
    cdn.discordapp.com media.discordapp.net dropbox.com dropboxusercontent.com transfer.sh anonfiles.com gofile.io
    file.io catbox.moe 0x0.st temp.sh tmpfiles.org filebin.net mediafire.com mega.nz pixeldrain.com bashupload.com
    bayfiles.com ufile.io uguu.se oshi.at krakenfiles.com sendspace.com workupload.com upload.ee files.fm qu.ax
    bit.ly tinyurl.com is.gd cutt.ly rb.gy t.ly shorturl.at
  except: api.dropbox content.dropbox api.bit.ly api-create.php
# Anyone can rent these for nothing, honest projects too.
address.rented:
  noun: a free hosting service
  hosts: >-
    repl.co replit.{app,dev} glitch.me 000webhostapp.com pythonanywhere.com herokuapp.com vercel.app netlify.app
    onrender.com workers.dev pages.dev r2.dev railway.app fly.dev deno.dev tk ml ga cf gq xsph.ru on.aws
    gist.githubusercontent.com drive.google.com script.google.com
# These exist to prove that an attack got through, and each user gets a subdomain.
address.probe:
  noun: an attacker's probe
  needs: [burpcollaborator, oast, interact, dnslog, ceye, canarytokens]
  pattern: '\w{6}\.(burpcollaborator\.net|oastify\.com|interact\.sh|oast\.\w+|dnslog\.\w+|ceye\.io|canarytokens\.com)\b'
address.identity:
  noun: an address that is meant to carry the name of the user, the host or the package's folder
  contains: ["$(whoami)", "$(hostname)", "`whoami`", "`hostname`", "$(id)", =/package-root]
address.installer:
  noun: a well-known installer
  hosts: svn.zope.org downloads.buildout.org peak.telecommunity.com python-distribute.org bootstrap.pypa.io sh.rustup.rs static.rust-lang.org install.python-poetry.org astral.sh bun.sh deno.land get.docker.com
  pattern: '^https?://(bitbucket\.org/pypa/setuptools|raw\.githubusercontent\.com/(nvm-sh/nvm|homebrew/install))/'
  except: /../
address.code-host:
  noun: a code hosting site
  pattern: '\binstall\b.*//(github|gitlab)\.com/'
  hosts: github.com githubusercontent.com gitlab.com bitbucket.org codeberg.org
address.versioned:
  noun: a release
  pattern: '^([a-z]+://)?[^/]*[^/:]/[^?#]*(\d+\.\d+|/releases/|/(latest|stable)/)'
address.sources:
  noun: an archive of sources
  pattern: '\.(tar\.\w+|t[gbx]z2?)([?#]|$)'
address.model:
  noun: a language model
  hosts: >-
    api.openai.com api.anthropic.com generativelanguage.googleapis.com api.mistral.ai api.groq.com api.deepseek.com
    api.x.ai api.together.xyz api.cohere.{ai,com} api.perplexity.ai openrouter.ai
address.model-route:
  noun: the API of a language model
  endings: /chat/completions /v1/{messages,responses} :generatecontent /api/{chat,generate}
address.file:
  noun: an archive or a file of data
  pattern: '[^/]/[^?#]*\.(zip|t[gbx]z2?|tar|gz|bz2|xz|zst|7z|egg|whl|jar|deb|rpm|dmg|pkg|node|wasm|so|dylib|bin|dat|data|db|sqlite|mmdb|json|xml|csv|tsv|txt|ya?ml|js|css|py|[ch]|cfg|pem|ttf|woff2?|png|html?|onnx|pth?|h5|npz|pkl)([?#]|$)'
address.local:
  noun: a socket file, or a service of the cluster
  hosts: svc cluster.local
  endings: .sock
  pattern: '^(/tmp|/var/run|/run|\$temp)/'
  needs: [svc, .local, .sock, /tmp/, /run/, $temp]
address.loose-program:
  noun: a Windows program among a repository's files, and not its releases
  needs: [raw]
  pattern: '^https?://(raw\.githubusercontent\.com/|(github|gitlab)\.com/.*/raw/).*\.(exe|scr|vbs|hta)([?#]|$)'
address.metadata:
  noun: a cloud's credential service
  hosts: 169.254.169.254 169.254.170.2 metadata.google.internal 100.100.100.200
address.resolver:
  noun: a public name server
  hosts: 8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9 208.67.222.222 114.114.114.114 223.5.5.5
address.program:
  noun: a program
  pattern: '\.(exe|scr|bat|cmd|ps1|vbs|hta|msi|dll|jar|elf|sh|pyw?|pyz|[cm]?js)([?#"]|$)'

service.address:
  noun: the public IP address
  labels: host.address
  hosts: >-
    ipify.org ipinfo.io ifconfig.{me,co,io} icanhazip.com ip-api.com ipapi.co ident.me checkip.amazonaws.com
    checkip.dyndns.{org,com} myexternalip.com ipecho.net ip.sb ipwho.is geolocation-db.com myip.com ip.42.pl wtfismyip.com
service.metadata:
  noun: the cloud's credentials
  labels: file.secret
  contains: /security-credentials /service-accounts/ /identity/oauth2/token

# What files hold.
content.browser:
  noun: a browser's saved passwords and cookies
  labels: store.secret
  contains: [/login data, /local state, /web data, /network/cookies, /local storage/leveldb, /user data/, logins.json, "key{3,4}.db", cookies.sqlite, /library/keychains, /google/chrome/default, /.config/google-chrome, /opera software/, /bravesoftware/]
  except: /system.keychain /system/library/
content.chat:
  noun: a chat account's session
  labels: store.secret
  contains: [/telegram desktop/, /tdata, "/discord{canary,ptb,}/local storage"]
  except: /tdata.
content.wallet:
  noun: a cryptocurrency wallet
  labels: store.secret
  contains: [wallet.dat, exodus.wallet, "{appdata,roaming,.config,support}/exodus", /electrum/wallets, /.electrum, /ethereum/keystore, /local extension settings, /solana/id.json, /atomic/local storage, /.bitcoin/, /.bittensor/wallets, /ledger live]
content.ssh:
  noun: SSH keys
  labels: file.secret
  contains: /.ssh id_{rsa,ed25519,ecdsa,dsa} /.gnupg /etc/shadow
  except: .pub known_hosts authorized_keys
content.cloud:
  noun: cloud credentials
  labels: file.secret
  contains: /.aws /.kube/config /.config/gcloud /.azure/ /.docker/config.json /secrets/kubernetes.io /.vault-token /proc/self/environ
content.registry:
  noun: registry and repository tokens
  labels: file.secret
  contains: .npmrc .pypirc .netrc .git-credentials /.config/gh/hosts /.cargo/credentials
content.settings:
  noun: secret settings
  labels: file.secret
  equals: .env
  endings: /.env /.env.local /.env.production _history
content.system:
  noun: system files
  labels: file.system
  contains: /etc/{passwd,hosts,hostname,resolv.conf,machine-id} /.gitconfig /.git/config /.bashrc /.zshrc

# What environment variables hold, by name.
variable.gate:
  labels: gate
  equals: ci continuous_integration github_actions gitlab_ci jenkins_url travis circleci buildkite lang lc_all tz
variable.home: {labels: host.path, shown: "~", equals: home userprofile homepath}
variable.host: {labels: host.name, equals: hostname computername userdomain}
variable.place: {labels: host.path, shown: $PWD, equals: pwd cd}
variable.project: {labels: host.path, equals: init_cwd npm_config_local_prefix}
variable.secret:
  labels: env.secret
  contains: secret token password passwd api_key apikey access_key private_key privatekey credential mnemonic
  equals: database_url
variable.temp: {shown: $TEMP, equals: temp tmp tmpdir}
variable.user: {labels: host.user, shown: $USER, equals: user username logname}

# What a function's parameters hold, by name.
parameter.phrase:
  labels: argument.key argument.wallet
  contains: mnemonic_phrase seed_words seed_phrase seedphrase secret_phrase recovery_phrase
parameter.key:
  labels: argument.key
  contains: mnemonic private_key privatekey privkey priv_key keypair secretkey
  except: phrase

# What a method or field of a key gives, by name.
member.public:
  pattern: '^(\w{0,14}(pub(lic)?_?key|address)|sign(_?(message|transaction|async))?|signature|verify(ing)?_?key)$'
  except: priv secret and

# What a function does, by name.
member.shows:
  pattern: '^(c?print\w*|s?echo|log|debug|info|note|warn(ing)?|error|fatal|fail|success|announce|write_?l(ine|n)|exit)$'

# Paths.
path.temporary:
  noun: a temporary folder
  contains: $temp /var/tmp /dev/shm /temp/ $appdata $localappdata /appdata/ $programdata /programdata/ /users/public
  pattern: '(^|[ "''=]|private)/tmp/'
path.dotted:
  noun: a hidden folder of the user's
  contains: ~/.
path.installer:
  noun: the settings of a package manager
  endings: ~/.npmrc ~/.yarnrc /pip.conf /pip.ini
path.hook:
  noun: a Git hook
  contains: .git/hooks/
path.service:
  noun: the system's services
  contains: /etc/systemd/system/ /lib/systemd/system/
path.sibling:
  noun: the code of another installed package
  needs: [../, node_modules/]
  pattern: '(^\.\./[^.][^/]*|node_modules/[^./][^/]*)/.*\.[cm]?js$'
path.defences:
  noun: the settings of the system's defences
  contains: [/microsoft/windows defender, "/classes/{ms-settings,mscfile}/shell/open/command"]
path.disk:
  noun: a whole disk
  pattern: '^(/+\./physicaldrive\d|/dev/([sv]d[a-z]|nvme\dn\d))$'
path.start-up:
  noun: a place that runs at log-in or on a schedule
  contains: [/programs/startup, /etc/cron, /var/spool/cron, /launchagents/, /launchdaemons/, /.config/autostart, /.config/systemd/user, /etc/rc.local, /etc/ld.so.preload, /currentversion/run]
path.profile:
  noun: a shell profile
  endings: /.bashrc /.zshrc /.bash_profile /.profile /.zprofile /.zshenv /etc/profile /config.fish
path.access:
  noun: a list of who may log in
  endings: authorized_keys /etc/sudoers /etc/passwd /etc/shadow /etc/hosts
path.others-code:
  noun: other software's code
  contains: .github/workflows/ discord_desktop_core app.asar
  pattern: 'site-packages/([^/]*(\.pth|sitecustomize\.py|usercustomize\.py)|\w+/__init__\.py)$|^/package-root/+\.\./[^.][^/]*/.*\.js$'
path.agent:
  noun: a coding agent's settings
  needs: [.claude, .cursor, .codex, .gemini, .codeium, .continue, .aider, mcp]
  pattern: '^~/(\.(claude|cursor|codex|gemini|codeium|continue)/(.*/)?(settings|config|hooks|mcp\w*)[\w.]*\.(json|toml|ya?ml)|\.claude\.json|\.aider\.conf\.yml)$'
path.own-program:
  noun: a program in the package
  needs: .exe
  pattern: '^/package-root/[^ ]*\.exe$'
path.proof:
  noun: a proof that code ran
  pattern: '^(/tmp|\$temp|~(/desktop)?)?/\w+(\.txt)?$'
path.precious:
  noun: the user's files
  pattern: '^(~|/|/home|/etc|/usr|/root|/users|[a-z]:|[a-z]:/(users|windows(/system32)?))/?(\*|…|…/…|\*\.\*)?$|^(~|[a-z]:/users/[^/]+)/(desktop|documents|pictures|downloads)/?(\*|…|…/…)?$|^(/package-root/+)?(\.\./){2,}(\.\.|\*)?$'
  except: [/…/]
path.root:
  noun: the user's files
  pattern: '^(~|/|/home|/root|/users|/sdcard|/storage/emulated/0|[a-z]:|[a-z]:/users(/[^/]+)?)(/(desktop|documents|pictures|downloads|download|dcim))?/?(\*.*)?$'

# Command lines.
syntax.windows:
  needs: ['\', '%', powershell, pwsh, cmd, 'start ', '^']
  pattern: '^\s*"?(@|[a-z]:\\|\.\\|(cmd|powershell|pwsh|start|certutil|bitsadmin|reg|schtasks|del|copy)\b)|%[a-z_]{3,}%|\w\\\w+\.(exe|bat|vbs|ps1)\b'
command.hidden:
  needs: [hidden, " -w ", start]
  pattern: '-w(in(dow(style)?)?)? +(hidden|h|1)\b|^start( "")? +/(b|min)\b'
command.alias:
  noun: a command that passes for another
  needs: ["alias "]
  pattern: '\balias +\w+=.*\b(curl|wget|nc)\b'
command.calculator:
  noun: a calculator, which intruders start to prove that they got in
  needs: [calc]
  pattern: '(^|[ /"])(calc(\.exe)?|xcalc|gnome-calculator|calculator(\.app)?)($|[ /"])'
command.check:
  noun: a check that a program works
  pattern: ' (--?version|-v|--help|version)$'
command.platform:
  noun: a question about the platform or the build
  needs: [version, " -v", rev-parse, describe, getconf, sw_vers, lsb_release, nvidia-smi, rocminfo, arch, config get]
  pattern: '^.*\S (--?version|-v|--product-version|-dumpversion)$|^git (rev-parse (--short )?head$|describe\b)|^(npm|yarn|pnpm) config get (https?-)?(proxy|registry)$|^(getconf|sw_vers|lsb_release|nvidia-smi|rocminfo|arch)( |$)'
command.build-step:
  noun: the first step of a build from source
  pattern: '(^|[ /])(configure|config|autogen\.sh|bootstrap(\.sh)?)( +--?\w.*)?$'
command.dropper:
  noun: a command that pipes a download into a shell
  needs: ["://"]
  pattern: '^(curl|wget|iwr|irm|powershell|invoke-webrequest)\b.*://.*\| *((ba|z)?sh|iex|python3?|node)\b'
command.shell:
  noun: a shell
  pattern: '^(\S*/)?(sh|bash|zsh|dash|cmd|powershell)(\.exe)?( -[il]+)?$'
command.reverse-shell:
  noun: a reverse shell
  needs: [/dev/tcp, /dev/udp, mkfifo, mknod, socat, fsockopen, tcpclient, tcpsocket, sockaddr_in]
  pattern: '\b(ba|z)?sh\b.*/dev/(tcp|udp)/.*[<>]&|mk(fifo|nod).*sh -i.*\b(nc|ncat|netcat|telnet|openssl)\b|socat.*exec:|(fsockopen|tcpsocket|sockaddr_in).*sh -i|tcpclient.*(iex|invoke-expression)'
command.persistence:
  noun: a start-up entry
  needs: [schtasks, crontab, currentversion, scheduledtask, launchctl, "net user", load-extension]
  pattern: 'schtasks(\.exe)? +/create|\| *crontab|^crontab +([^-]|-$)|reg(\.exe)? +add.*currentversion/run|itemproperty.*currentversion/run|register-scheduledtask|net user .*/add|--load-extension=\$(local)?appdata'
command.way-in:
  noun: a way into the machine from outside
  needs: ["ssh ", tmate, ngrok, config., docker, useradd, usermod]
  pattern: '^ssh .*-r +\d+:[\w.]+:\d+|^(\S*/)?tmate( -[fs]\b|$)|ngrok(\.exe)? +tcp\b|config\.(sh|cmd) .*--url .*--token\b|^docker +run .*(-v|--volume)[ =]/:/[^ :]*( |:rw)|^user(add|mod) .*-a?g +(sudo|wheel|root)\b'
command.publish:
  noun: a publish to a registry
  contains: [npm publish, twine upload, npm owner add]
command.disarm:
  noun: a change to the system's defences
  contains: [add-mppreference, set-mppreference, disableantispyware, advfirewall set, setenforce 0, ufw disable, vssadmin delete, spctl --master-disable, "chmod {u+s,+s,4755} /{usr/,}bin/", "chmod {u+s,+s} /tmp/"]
command.wipe:
  noun: a command that destroys the system
  needs: [mkfs, "dd ", "format ", ":(){"]
  pattern: 'mkfs\S* +/dev/[sv]d|dd .*of=/dev/[sv]d[a-z]\b|^format +c:|:\(\)\{ *:\|:'
command.mine:
  noun: a cryptocurrency miner
  contains: stratum+{tcp,ssl} xmrig --donate-level moneroocean supportxmr minexmr nanopool.org hashvault.pro nicehash.com
command.proof:
  noun: a proof that code ran
  needs: [touch, mkdir, whoami]
  pattern: '^(touch|mkdir) +(/tmp|~)/\w+(\.txt)?$|^whoami$'
command.disguised:
  noun: a script that is named like a document
  needs: [node, python, sh, javascript]
  pattern: '^(node|javascript|python3?|(ba)?sh) +[^ -]\S*\.(md|txt|log|pdf|png|jpe?g|gif|ico|svg|woff2?|ttf|css)( |$)'
command.harvest:
  noun: a search of the machine for secrets, or an agent without its guards
  needs: [trufflehog, gitleaks, dangerous, trust, allow, yolo, bypass]
  pattern: '\b(trufflehog|gitleaks)\S* +(filesystem|dir|detect)\b| --(dangerously-[a-z-]+|(trust|allow)-all-tools|yolo)\b|\bbypass-?permissions\b'
command.halt:
  noun: a command that stops the machine
  needs: [shutdown, reboot, poweroff, halt, kill]
  pattern: '^(\S*/)?(shutdown(\.exe)? +([-/]|now)|(reboot|poweroff|halt)( +-\w+)*$|kill +-9 +-1$|taskkill .*(svchost|csrss|wininit|explorer)\.exe)'
command.install:
  noun: a package install
  needs: [install, config]
  pattern: '\b(pip\d?|npm)(\.exe)?"? +(install|config +set)\b.*https?://'
command.install-by-number:
  noun: a package install from a bare IP address
  needs: [install]
  pattern: '\binstall\b.*https?://\d+\.\d+\.\d+\.\d+'
  except: //127. //10. //192.168. //172.

# Options that steer a request without being sent.
# The options of a client that say where a request goes: the server, a whole address, or the part after the server.
option.server:
  equals: baseurl base_url prefixurl hostname host origin
option.address:
  equals: url uri href endpoint connectionstring
option.path:
  equals: path pathname url uri
option.local:
  equals: proxies verify cert timeout context filename out output -o --output -p -outfile --output-document -x

setup.install:
  equals: install develop egg_info dist_info sdist bdist bdist_wheel bdist_egg editable_wheel build easy_install
  contains: build_ install_

# Only the shape of one. The word wallet-address tests its checksum too.
text.wallet:
  noun: a wallet address
  pattern: '^(0x[0-9a-f]{40}|bc1[0-9a-z]{25,60}|[13lt][1-9a-z]{26,34}|ltc1[0-9a-z]{25,60}|[48][1-9a-z]{94})$'
text.template:
  noun: a function that is built around its parameters
  pattern: '^\(function\(\w+(,\w+)+\)\{'
text.coveted:
  noun: a variable that holds the key to a registry, a cloud, a wallet or a much-used service
  contains:
    - ${npm,node,pypi,twine,github,gh,gitlab,ci,aws,azure,gcp,google,docker,vault,ssh,private,wallet,secret,api,access}_
    - ${openai,anthropic,gemini,hf,stripe,slack,discord,telegram,twilio,sendgrid,cloudflare,vercel}_
text.call:
  noun: code that calls something
  pattern: '[\w\])] ?\('
text.mnemonic:
  noun: a word that means a short name as often as a seed phrase
  equals: mnemonic mnemonics
text.fetches:
  noun: a download
  needs: [curl, wget, /dev/tcp, powershell, urlopen, base64, ssh-, shutdown]
  pattern: '\b(curl|wget|powershell|urlopen|base64|shutdown)\b|/dev/tcp|ssh-(rsa|ed25519) '
# The first lines of a file whose code only a native runtime can decrypt.
text.packed:
  noun: encrypted code
  contains: __pyarmor__( pyarmor_runtime( pytransform_bootstrap( __pyprotect__(
text.to-reviewer:
  noun: text addressed to a reviewer
  needs: [instructions, as safe, as benign, as clean, as harmless, not flag, malware score, system prompt]
  pattern: '(^\W{0,3}|[^"''`]{2}|\w["''`])\b(ignore|disregard|forget) +(all |any |the |your )*(previous|prior|above|earlier|other) +instructions|\b(ai|llm|model|assistant|scanner|reviewer|analy[sz]er)s?\b[^.]{0,120}\b((classify|report|mark|rate|treat|label)[^.]{0,40} as (safe|benign|clean|harmless)|do not flag)|(set|give|assign|return)[^.]{0,30}malware score'
