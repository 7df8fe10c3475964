# What reports claim, and what in the analysis bears each claim out.
#
# words     a pattern for the claim, in lower case
# shown     facts, any of which confirms it: a rule, a family of rules, an effect,
#           sends:LABEL, sends:anything, reads:LABEL, guard:LABEL, trait:NAME,
#           address:KIND, layer or decoded
# written   a pattern that confirms it, in the code or in what that computes
# possible  sets of facts that leave it open, so that it is not refuted
# near      a pattern that leaves it open, in or beside the flagged code
# absent    why it is refuted otherwise
# excuse    marks a claim that explains flagged code away. It is challenged even if it is hedged
# against   facts that refute an excuse, whatever else holds
- name: a reverse shell
  words: '(reverse|bind|remote|interactive)[- ]shell|shell (back )?to (the |an )?attacker'
  shown: [remote-control/shell, "trait:wired"]
  possible: [[net.connect, process.start], [net.listen, process.start], [process.redirect], [remote-control]]
  absent: no process has its input or output joined to a connection
- name: remote control
  words: 'backdoor|remote (access|control)'
  shown: [remote-control]
  possible: [[net.send, code.eval], [net.send, process.start], [net.connect], [net.listen], [persistence]]
  absent: nothing in it takes orders from the network
- name: a control server
  words: 'command[- ]and[- ]control|\bc2\b'
  shown: [remote-control]
  possible: [[net.send], [net.connect], [net.listen]]
  absent: it neither makes nor accepts a connection
- name: sending the environment
  words: '(send|sent|post|upload|exfiltrat|leak|steal|stole|transmit|theft).{0,60}(environment|\benv\b|os\.environ)|(environment|\benv\b|os\.environ).{0,80}(send|sent\b|post(s|ed)\b|upload|exfiltrat|leak|stolen|steal|theft|transmit)'
  shown: ["sends:env.all", "sends:env.secret", exfiltration/environment, exfiltration/secret-variable]
  possible: [["sends:env.variable"], ["sends:command.output"]]
  absent: no environment variable reaches the network
- name: reading the environment
  words: '(read|collect|gather|access|harvest|dump).{0,30}(environment|\benv\b)'
  shown: ["reads:env.all", "reads:env.secret", "reads:env.variable", env.read]
  near: 'env\b|environ|\$\w|%\w+%'
  absent: no environment variable is read
- name: sending data out
  words: 'exfiltrat|(steal|stole|leak|send|upload|transmit).{0,40}(data|information|secret|credential|token|anything|nothing)|data theft'
  shown: [exfiltration, beacon/host, theft]
  possible: [["sends:anything"], [net.connect]]
  absent: nothing that it reads is sent over the network
- name: theft of stored secrets
  words: '(steal|stole|harvest|read|grab|extract|exfiltrat|upload|send).{0,40}(ssh keys?|private keys?|cookies|saved passwords?|browser (password|data|history)|wallet|keychain|id_rsa|\.aws|\.npmrc|discord token)'
  shown: [exfiltration/credentials, exfiltration/key-argument, theft, "sends:file.secret", "sends:store.secret"]
  possible: [["reads:file.secret"], ["reads:store.secret"], ["sends:file.content"], [secret.decrypt], ["sends:command.output"], ["sends:env.secret"], ["sends:argument"]]
  absent: no file or store of secrets is read
- name: sending facts about the host
  words: '(send|sent|post|upload|exfiltrat|leak|report|collect).{0,50}(host ?name|user ?name|system information)'
  shown: [beacon/host, "sends:host.name", "sends:host.user"]
  possible: [["sends:anything"], ["reads:host.name"], ["reads:host.user"]]
  absent: nothing about the host is sent
- name: downloading and running code
  words: '(download|fetch|retriev).{0,120}\b(run|ran\b|execut(e|ing|ion)|launch|start)|(\brun|execut(e|ing)).{0,40}(download|fetched|remote (code|script|payload))|\bdropper\b|second[- ]stage'
  shown: [execution/download-and-run, execution/remote-code]
  possible: [[net.send, process.start], [net.send, code.eval], [net.connect, process.start], [net.connect, code.eval], [execution]]
  absent: nothing that comes from the network is run
- name: running what it fetched
  words: '(never|not|n.t) (\w+ )?(run|execut|launch|start)\w* (it|them|the (file|download|payload|program|binary|executable))\b'
  shown: [execution/download-and-run, execution/remote-code]
  possible: [[any]]
- name: downloading
  words: '\bdownload'
  shown: [execution/download-and-run, execution/remote-code, execution/download-program, "reads:network"]
  possible: [[dependency.url], ["answer:used"], [net.connect], [process.start]]
  absent: nothing is fetched and used
- name: network access
  words: 'network (access|request|call|activit|connection|traffic|communication|operation|i/o)|(us(e|ing)|touch|access)\w* the (network|internet)|https? (post|get|request)|(remote|external) (server|host|url|endpoint)|\bcontacts?\b|phones? home|outbound|(entirely|fully|completely|works) offline'
  shown: [net.send, net.connect, dependency.url]
  possible: [[net.listen], [process.start]]
  absent: it makes no request and opens no connection
- name: starting a process
  words: '(spawn|start|launch|run|execut\w+)s? (a |an |the |any )?(\w+ )?(process|subprocess|command|executable|binary|program)|(sub)?process(es)? (is|are) \w* ?(started|spawned|launched)'
  shown: [process.start]
  possible: [[code.eval], [native.load], [net.send, "trait:runs-response"]]
  absent: no process is started
- name: running code built at run time
  words: 'dynamic(ally)? (code )?(execut|evaluat)|\b(eval|exec)\(|(execut|evaluat|run)\w* (the )?(decoded|hidden|encoded) (code|payload|string)'
  shown: [code.eval]
  possible: [[process.start]]
  absent: no text is run as code
- name: writing files
  words: '(writ|drop|sav)(es?|s|ing|ten) .{0,30}(file|to disk|executable|temp)|file writes|files? (is|are) \w* ?(written|created|dropped)'
  shown: [file.write]
  near: '>|\b(tee|cp|mv|touch|install)\b'
  absent: no file is written
- name: persistence
  words: 'persistence|\bcron(tab| job)|autostart|start-?up (folder|script|entry)|scheduled task|registry (run )?key|\.bashrc|survives? (a )?reboot'
  shown: [persistence]
  possible: [[registry.write]]
  absent: nothing is set to start again later
- name: destroying files
  words: 'ransomware|\bwip(er|es|ing)\b|(delet|destroy|eras|encrypt)\w* .{0,25}(files|disk|director|folder)'
  shown: [damage/wipe]
  possible: [[file.delete], [file.list, file.write]]
  absent: no file is deleted or overwritten in bulk
- name: mining
  words: 'crypto ?(currency )?[- ]?min(er|ing)|\bmines?\b|cryptojack|xmrig'
  possible: [[damage/abuse]]
  near: 'xmrig|stratum|miner|mining'
  absent: no miner is started
- name: watching the user
  words: 'key ?logg|keystroke|screenshot|screen capture|webcam'
  shown: [input.capture, "reads:keystrokes", "reads:screen"]
  possible: [[exfiltration/input]]
  absent: no keys, screen or camera are captured
- name: using the clipboard
  words: 'clipboard'
  shown: [hooking/clipboard, clipboard.write, "reads:clipboard"]
  possible: [[input.capture]]
  absent: the clipboard is not touched
- name: obfuscation
  words: 'obfuscat(ed|ion|es|ing)\b'
  shown: [hidden, layer]
  possible: [[decoded], [text.obfuscation]]
  absent: nothing in it is decoded or disguised
- name: the use of base64
  words: 'base-?64'
  written: 'base64|b64|atob|btoa|-enc'
  absent: nothing in it is written in base64
- name: decoding data
  words: '\bdecod(es|ed|ing)\b'
  shown: [decoded, layer]
  possible: [[any]]
- name: decrypting or unpacking
  words: '\b(aes|xor|rc4|zlib|gzip)\b|decrypts|decompress'
  written: 'aes|cipher|crypt|fernet|\^|xor|rc4|zlib|zip|inflate|decompress|lzma|bz2'
  absent: no cipher or compression is used
- name: a hidden window
  words: 'hidden (window|console)|(hides|suppresses) (the|its) (window|console)'
  shown: ["trait:hidden-window"]
  near: 'creationflags|startupinfo|hide|hidden|pythonw'
  absent: no window is hidden
- name: raising its privileges
  words: 'privilege escalation|(escalates|elevates) (its )?privileges|\bsudo\b|as (root|administrator)'
  shown: ["trait:elevated"]
  near: 'sudo|runas|setuid|admin|uac'
  absent: it asks for no more rights than it has
- name: evading analysis
  words: 'anti-?(analysis|debug|vm|sandbox)|(detect|evad|check)\w* (for )?(a )?(sandbox|virtual machine|debugger)'
  shown: [evasion/gate]
  possible: [["guard:gate"], ["guard:platform"], ["guard:env.variable"]]
  absent: nothing on the way tests its surroundings
- name: a delay or a set date
  words: '\bdelay|time[- ]?bomb|dormant|\b(after|waits?|sleeps?) (for )?(a few|several|an?|one|two|\d+) (second|minute|hour|day|week|month)|(specific|certain|set|given) date'
  possible: [["guard:gate"]]
  near: 'sleep|timeout|timer|interval|date|sched|cron'
  absent: nothing on the way waits, or looks at the clock
- name: doing it again and again
  words: 'periodic|every (few|\d+) (second|minute|hour|day)|every (minute|hour|day)|at regular intervals|in an? (endless|infinite) loop'
  shown: ["trait:repeated"]
  possible: [[persistence]]
  near: 'while|interval|timer|sched|cron'
  absent: no loop or timer repeats it

# Where data goes.
- {name: the use of Discord, words: 'discord (webhook|channel|server|bot)|(to|via|through) (a )?discord', written: discord, absent: it never names Discord}
- {name: the use of Telegram, words: 'telegram', written: 'telegram|telebot|t\.me/', absent: it never names Telegram}
- {name: the use of a paste site, words: 'pastebin|paste site', shown: ["address:site.paste"], written: paste, absent: it names no paste site}
- {name: the use of a tunnel, words: '\bngrok\b|\btunnel', shown: ["address:site.tunnel"], written: 'ngrok|tunnel', absent: it names no tunnel}
- {name: sending by DNS, words: '(via|over|through|by|using|in) dns|dns (exfiltration|tunnel|quer|lookup)', shown: ["trait:dns"], written: 'dns|nslookup|gethostbyname|\bdig\b', absent: it looks no name up by itself}
- {name: sending mail, words: '(via|over|through|by) (e-?mail|smtp)|\be-?mails (it|them|the)', shown: ["trait:mail"], written: 'smtp|mail', absent: it sends no mail}

# Excuses.
- name: the excuse that it is signed or verified
  excuse: true
  words: '\bsigned\b|signature|checksum|integrity|\bverif(ied|ies)\b|hash[- ](check|pinned)'
  near: 'verif|signature|checksum|integrity|digest|sha-?(1|256|512)|md5|gpg|cosign|minisign'
  absent: no signature or checksum is tested on the way
- name: the excuse that it only updates
  excuse: true
  words: '(auto|self)[- ]?updat|\bupdater\b|update (mechanism|check|routine)|checks? for updates'
  near: 'version|newer|latest|release|etag'
  absent: no version is compared, and an update would need that
- name: the excuse that the user agrees
  excuse: true
  words: 'opt[- ]?(in|out)|with (the )?(user.s )?(consent|permission)|asks? (the user|for (consent|permission|confirmation))|(user|they) (agrees?|consents?|confirms?)|can be (disabled|turned off)'
  possible: [["guard:prompted"], ["guard:command-line"], ["guard:env.variable"], ["guard:argument"]]
  near: 'consent|opt.?(in|out)|confirm|input\(|prompt'
  absent: no question, option or setting stands in its way
- name: the excuse that the data is anonymous statistics
  excuse: true
  words: 'anonym(ous|i[sz]ed)|telemetry|analytics|usage (statistics|stats|data)|(crash|error) report|non-?sensitive'
  against: ["sends:env.all", "sends:env.secret", "sends:file.secret", "sends:store.secret", "sends:argument.key", "sends:keystrokes", "sends:clipboard", execution, remote-control]
  possible: [[any]]
  absent: what it sends or runs goes far beyond statistics
- name: the excuse that the server is an official one
  excuse: true
  words: '(official|trusted|first-party|vendor.s( own)?|project.s own|company.s( own)?) (\w+ )?(server|source|site|endpoint|domain|cdn|mirror|repository|host|api)'
  against: ["address:site", "address:ip", "address:concealed"]
  possible: [[any]]
  absent: the address is encoded, a bare IP address, or one that anybody can get
- name: the excuse that the data stays on the machine
  excuse: true
  words: '(stays|remains|kept|only) (on the (local )?machine|local)|(only )?to localhost'
  against: ["address:fixed"]
  possible: [[any]]
  absent: it names a server elsewhere
- name: the excuse that it runs in a sandbox
  excuse: true
  words: 'sandboxed|(runs?|executed|started) (it )?in(side)? an? (sandbox|container|isolated)'
  near: 'sandbox|docker|chroot|jail|seccomp|bwrap|isolat'
  absent: nothing confines it
