# What reports claim, and what in the analysis bears each claim out.
#
# words     a pattern for the claim, in lower case
# shown     facts, any of which confirms it: a rule, a family of rules, an effect,
#           sends:LABEL, reads:LABEL, trait:NAME, layer, decoded, phase:NAME for a
#           finding in that phase, or acts:NAME for any effect in it
# possible  sets of facts that leave it open, so that it is not refuted
# absent    why it is refuted otherwise
- name: a reverse shell
  words: '(reverse|bind|remote|interactive)[- ]shell|shell (back )?to (the |an )?attacker'
  shown: [remote-control/shell, "trait:wired"]
  possible: [[net.connect, process.start], [net.listen, process.start], [process.redirect], [remote-control]]
  absent: no process has its input or output joined to a connection
- name: remote control
  words: 'backdoor|remote (access|control)|command[- ]and[- ]control|\bc2\b'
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
  possible: [[process.start]]
  absent: no environment variable is read
- name: sending data out
  words: 'exfiltrat|(steal|stole|leak|send|upload|transmit).{0,40}(data|information|secret|credential|token)|data theft'
  shown: [exfiltration, beacon/host, theft]
  possible: [[net.send], [net.connect]]
  absent: nothing is sent over the network
- name: theft of stored secrets
  words: '(steal|stole|harvest|read|grab|extract|exfiltrat|upload|send).{0,40}(ssh key|private key|cookies|saved password|browser (password|data)|wallet|keychain|id_rsa|\.aws|\.npmrc|discord token)'
  shown: [exfiltration/credentials, exfiltration/key-argument, theft, "sends:file.secret", "sends:store.secret"]
  possible: [[file.read], [secret.decrypt], ["sends:command.output"], [exfiltration]]
  absent: no file or store of secrets is read
- name: sending facts about the host
  words: '(send|sent|post|upload|exfiltrat|leak|report|collect).{0,50}(host ?name|user ?name|system information)'
  shown: [beacon/host, "sends:host.name", "sends:host.user"]
  possible: [[net.send], ["reads:host.name"], ["reads:host.user"]]
  absent: nothing about the host is sent
- name: downloading and running code
  words: '(download|fetch|retriev).{0,120}\b(run|ran\b|execut(e|ing|ion)|launch|start)|(\brun|execut(e|ing)).{0,40}(download|fetched|remote (code|script|payload))|\bdropper\b'
  shown: [execution/download-and-run, execution/remote-code]
  possible: [[net.send, process.start], [net.send, code.eval], [net.connect, process.start], [net.connect, code.eval], [execution]]
  absent: nothing that comes from the network is run
- name: network access
  words: 'network (access|request|call|activity|connection|traffic)|https? (post|get|request)|(remote|external) (server|host|url|endpoint)|\bdownload|\bcontacts\b|phones? home'
  shown: [net.send, net.connect, dependency.url]
  possible: [[net.listen], [process.start]]
  absent: it makes no request and opens no connection
- name: starting a process
  words: '(spawn|start|launch|run|execut\w+)s? (a |an |the |any )?(\w+ )?(process|subprocess|command|executable|binary|program)'
  shown: [process.start]
  possible: [[code.eval], [native.load], [net.send, "trait:runs-response"]]
  absent: no process is started
- name: running code built at run time
  words: 'dynamic(ally)? (code )?(execut|evaluat)|\b(eval|exec)\(|(execut|evaluat|run)\w* (the )?(decoded|hidden|encoded) (code|payload|string)'
  shown: [code.eval]
  possible: [[process.start]]
  absent: no text is run as code
- name: writing files
  words: '(writ|drop|sav)(es?|s|ing|ten) .{0,30}(file|to disk|executable|temp)'
  shown: [file.write]
  possible: [[process.start]]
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
  words: 'crypto ?(currency )?[- ]?min(er|ing)|\bmines\b|cryptojack|xmrig'
  shown: []
  possible: [[damage/abuse], [execution]]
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
- name: decoding data
  words: 'base-?64|\bdecod(es|ed|ing)\b'
  shown: [decoded, layer]
  possible: [[any]]
- name: running at install
  words: '(during|upon|on|at|while|when) (the |it |it is |being )?(package )?install|install[- ]time|(pre|post)-?install'
  shown: ["phase:install"]
  possible: [["phase:import"], ["phase:startup"], ["acts:install"]]
  absent: the flagged code runs only when it is called
- name: running at import
  words: '(upon|on|at|when) (it is |being |the module is |module )?(import|load)|import[- ]time'
  shown: ["phase:import", "phase:startup"]
  possible: [["phase:install"], ["acts:import"]]
  absent: the flagged code runs only when it is called
