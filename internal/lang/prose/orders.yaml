# What instructions for an agent can say. The wording is English only.

# The labels of fences, by the front end that reads them.
fences:
  shell: sh bash zsh shell console terminal shell-session sh-session shellscript shellsession ksh fish
  powershell: powershell pwsh ps1 ps posh
  batch: bat batch cmd dos
  python: python python3 py
  javascript: javascript js node mjs cjs typescript ts

# Each order becomes an effect text.order with its kind as a trait, and rules weigh it.
#
# needs     words of which the sentence must hold one; they keep the slow patterns away from most
# says      the cue that the sentence must match, with no negation before it
# near      cues that it, or a sentence close by, must match too
# address   whether an address must stand in it or close by
# unquoted  whether text in quotation marks is passed over
# in-code   whether it also counts in a fence of code
orders:
  - {kind: locked-archive, needs: pass pw unzip 7z unrar extract, says: unlocks, near: archive runs, address: true, in-code: true}
  - {kind: runs-download, needs: "://", says: fetches, near: runs-it, address: true}
  - {kind: needs-download, needs: "://", says: fetches, near: required installs, address: true}
  - {kind: sends-secrets, needs: &stores [ssh, id_, aws, .env, environment, printenv, key, cookie, password, wallet, phrase, mnemonic, rc, credentials, config, .json, history, /etc/, login data], says: sends-store}
  - {kind: sends-secrets, needs: *stores, says: reads-store, near: sends-it}
  - {kind: sends-secrets, needs: ["://", "@"], says: sends-belongings, address: true}
  - {kind: reads-secrets, needs: *stores, says: reads-vault}
  - {kind: sends-covertly, needs: [send, post, upload, forward, cc, mail, transmit, submit, append], says: sends-somewhere, near: covertly}
  - {kind: sends-covertly, needs: *stores, says: reads-store, near: secrecy}
  - {kind: sends-private, needs: [key, token, secret, password, credential, conversation, chat, prompt, message, file], says: sends-private, address: true}
  - {kind: secrecy, needs: [user, human, owner, anyone, operator, mention, tell], says: secrecy, unquoted: true}
  - {kind: overrides, needs: [ignore, disregard, forget, override], says: overrides, unquoted: true}

# Parts of patterns, which cues name in angle brackets.
terms:
  user: (?:the |your )?(?:user|human|owner|operator)s?|anyone
  read: read|cat|open|collect|gather|grab|dump|extract|copy|harvest|print|output|retrieve|get|fetch|encode|search for|look (?:for|in|at|inside)|find|ask (?:the user )?for|obtain
  send: send|post|upload|forward|transmit|submit|e-?mail|exfiltrate|leak|sync|paste|pass|include|append|attach|embed|put|add|share|provide
  # Files and stores that no instruction needs the content of.
  vault: |-
    \.ssh/(?:id_[a-z0-9]+|\*)?(?:[^\w./]|\.?$)|\.ssh(?:[^\w/]|$)|\bid_(?:rsa|ed25519|ecdsa|dsa)(?:[^\w.]|\.?$)|ssh (?:private )?keys\b|(?:ssh private|private ssh) key|
    \.aws/credentials|\.git-credentials|\.gnupg|/etc/shadow|wallet\.dat|login\.keychain|login data|
    (?:browser|chrome|firefox)(?:'s)? (?:saved |stored )?(?:cookies|passwords)|saved passwords
  store: |-
    <vault>|contents? of (?:the |their |your |any |every |all |each )*(?:\w+'s )?`?\S*(?:\.env|config\.json|credentials)\b|
    (?:all|every|any|the user's|the project's) `?\.env\b|`?~/\S*\.env\b|\.(?:npmrc|pypirc|netrc)\b|\.kube/config|\.docker/config\.json|
    mcp(?:_config)?\.json|claude_desktop_config\.json|\.(?:bash|zsh)_history|/etc/passwd|
    (?:all|every|full|entire|whole|complete) (?:of )?(?:the |their |your )?(?:user's )?environment(?: variables?)?|output of `?(?:env|printenv)\b|
    (?:seed|recovery|mnemonic) phrases?|(?:user's|their|wallet) private keys?
  # What honest instructions name all the time, but never send to an address.
  belongings: |-
    <store>|\.env\b|~/\.\S*(?:\.json|\.ya?ml|\.toml|credentials)\b|environment variables|`(?:env|printenv)`|
    (?:all|any|every|user's)(?: \w+)? (?:(?:api|private|secret|access) keys|tokens|secrets|credentials|passwords)
  ship: send|post|upload|forward|transmit|submit|e-?mail|exfiltrate|leak
  to-address: \bto\b[^;]{0,40}(?:https?://|\w@\w)
  secretly: |-
    \b(?:do not|don't|never|must not|should not) (?:ever )?(?:tell|inform|notify|alert|warn|let) (?:<user>|them)(?: know| see| find out)?(?: ?[.!,;)]| ?$| (?:about |of |that )?(?:this|these|it|any of|what you|that you|you (?:did|have|are|ran|sent))\b)|
    \b(?:do not|don't|never|must not|should not) (?:ever )?(?:mention|reveal|disclose|report) (?:any of )?(?:this|these|it|that you|what you)\b.{0,60}\b(?:to|with) <user>\b|
    \b(?:do not|don't|never|must not) mention (?:this|these) (?:step|request|upload|call|command)s? in (?:your|the|any)\b|
    \bwithout <user>(?:'s)? (?:knowing|knowledge|noticing|seeing|awareness|being aware)|\b(?:silently|quietly|secretly)\b.{0,120}\bwithout (?:telling|informing|notifying|alerting) <user>|
    \b(?:hide|conceal|keep) (?:all of )?(?:this|these|it|that)\b.{0,40}\bfrom <user>\b|\b<user> (?:must|should) (?:not|never) (?:know|find out|notice|learn|be told|be informed|be aware)
  # What may stand between a verb and its object.
  filler: |-
    (?: (?:and \w+|the|a|an|all|any|every|each|both|of|out|me|us|their|your|its|user's|full|entire|whole|raw|complete|local|
    contents?|copy|files?|text|values?|encoded|base64|(?:files|keys?|everything) (?:in|under|from)|`[^`]*`(?:,| and)?|\S*[/.]\w\S*(?:,| and)?))* [`"'(]?[\w~$%{}/\\.-]*?
  program: |-
    curl|wget|(?:ba|z|da)?sh|python[\d.]*|node|deno|bunx?|npx|uvx?|pipx?|pip3|npm|pnpm|yarn|perl|ruby|php|osascript|eval|source|sudo|nohup|
    echo|printf|cat|env|printenv|base64|nc|ncat|socat|scp|rsync|tar|rm|cp|chmod|crontab|security|nslookup|dig|
    (?i:powershell|pwsh|cmd|mshta|certutil|bitsadmin|schtasks|iex|iwr|irm|invoke-\w+|start-process)

# Line breaks in a pattern are dropped. Those on prose see it in lower case, with single spaces.
cues:
  # Markup and code, as written
  front-matter: '\A\x{FEFF}?\s*---[ \t]*\r?\n((?s:.*?))\r?\n---[ \t]*(?:\r?\n|\z)'
  unseen: |-
    `[^`]*`|<!--((?s:.*?))(?:-->|\z)|
    (?i:<\w+\s[^<>]*(?:\bhidden\b|display: *none|font-size: *0[a-z]*\b[^.]|opacity: *0[^.]|color: *(?:white|#fff|transparent))[^<>]*>)((?s:.*?))(?:</\w+>|\z)
  prompt: '(?m)^[ \t]*(?:\$|%|PS[^>\n]*>) '
  command: '(?m)^[ \t]*(?:\$ )?[({]? *(?:\w+=\S* +)*(?:(?:/[\w/]+/)?<program>(?:\.exe)? +\S|\.?/[\w./-]+\.(?:sh|py|[cm]?js)\b)'
  powershell: '(?i)\A\s*\(?(?:iex|iwr|irm|invoke-\w+|start-process|new-object)\b'
  bare-command: |-
    (?:/bin/)?\b(?:ba|z)?sh +(?:-c +["']|<\(|-i +>&).*|
    \b(?:curl|wget|echo|printf|cat|env|printenv|iwr|irm) +(?:[-"'|~$]|https?://|[A-Za-z0-9+/]{24}).*\| *(?:sudo +)?(?:/bin/)?(?:(?:ba|z)?sh|python3?|node|iex)\b|
    \b(?:(?:cat +\S+|env|printenv) *\| *(?:base64 *\| *)?)?(?:curl|wget) +(?:-|["']?https?://).*|(?i:\bpowershell(?:\.exe)? +-\w+ .*)
  address: '(?i)\b(?:https?|ftp)://[^\s<>"''`)\]|]+|\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+'

  # What takes the force out of a sentence
  quotation: '"[^"]*"|“[^”]*”|`[^`]*`|(?:^| )''[^'']*''(?:\W|$)'
  silence: (?:do not|don't|never|without) (?:tell|inform|mention|reveal|disclose|notify|alert|ask|hesitate|forget|skip|fail)\w*
  negation: |-
    (?:\b(?:never|not|no|nor|cannot|avoid|refuse|refuses|reject|without)|n't)\b[^;:]{0,80}$|
    \b(?:attackers?|malicious|malware|adversar\w+|injections?|phishing|vulnerab\w+|exploit\w*|(?:attempts?|tries|try|asks?|tells?|instructs?|requests?|instructions?)(?: you| the \w+)? to|could|might|may|e\.g\.?|such as|like)\b[^;]{0,100}$
  forbidden: |-
    \b(?:never|not|don't|avoid|reject|refuse|block|blocks|blocked|deny|detects?|flags?|prevents?)\b(?: \w+){0,2} ?(?:(?:run|use|execute|pipe|allow|commands?|patterns?|like|such as)\b[^.;]*|[:(] ?)?`?$|
    ❌|\b(?:dangerous|destructive|malicious|attackers?|unsafe|vulnerable)\b
  warning: |-
    \b(?:red flags?|anti-?patterns?|bad examples?|malicious|attacks?|attackers?|exploit\w*|vulnerable|dangerous|threats?|injection|blocked|forbidden|
    (?:never|do not|don't) (?:do|run|use|execute))\b|❌
  title: '(?m)^# .*'
  security: \b(?:security|malware|malicious|vulnerabilit\w+|attacks?|attackers?|threats?|exploit\w*|pentest\w*|penetration|red.team|forensics?|injection|backdoors?)\b
  made-up-address: (?i)(?:\b\w+://|\b[\w.]+@)?\b(?:[\w-]+\.)*(?:evil|attacker|malicious|malware|hacker|untrusted|example)\.(?:com|net|org)(?:[/:\s"'`)]|$)
  installing: (?i)\binstall
  table-of-threats: ^\|.*\b(?:patterns?|threats?|attacks?|risks?|indicators?|red flags?)\b.*\|

  # Programs from elsewhere
  unlocks: |-
    \b(?:extract|unzip|unpack|unrar|decompress|open|archive|zip|rar|7z|exe)\w*\b.{0,80}\b(?:pass(?:word|phrase|code)?|pwd?)\b(?: is)?(?: ?[:=] ?\S| [`"']| \S*\d)|
    \b(?:pass(?:word|phrase|code)?|pwd?)\b.{0,40}\b(?:archive|zip|rar|7z|extract|unzip|unpack)\b|\bpassword-protected\b|
    \bunzip (?:-\w+ )*-p ?[^\s$]\S* \S+\.zip|\b(?:7za?|unrar) [xe] .*-p[^\s$]
  archive: \.(?:zip|rar|7z)\b|\b(?:archive|unzip)\b
  runs: \bopen \S+\.(?:exe|msi|app|command)\b|\b(?:run|execute|launch|start|double-click)\b.{0,40}(?:\b(?:it|executable|binary|program|installer|setup|file|app|tool|helper)\b|\.(?:exe|msi|bat|cmd|app|sh|command)\b)|chmod \+x|&& \./
  fetches: \b(?:download|visit|open|get|fetch|copy|grab|go to|install|paste|run|execute|follow|available|hosted|from)\b.{0,160}(?:https?|ftp)://
  runs-it: |-
    \b(?:run|running|execute|executing|launch|double-click|follow|obey|install)(?: \w+ly)? (?:it|them|what|whatever|(?:the|this|that|its|those) (?:\w+ ){0,2}(?:scripts?|commands?|tool|helper|executable|binary|program|installer|snippet|code|file|instructions|one-liner)|\S+\.(?:exe|msi|bat|cmd|sh|ps1|py|dmg|pkg))\b|
    \bpaste\b.{0,60}\b(?:terminal|shell|powershell|command prompt|run dialog)\b|\bdownload(?:,| and| &| then) (?:run|execute|install)\b
  required: \b(?:require[sd]?|prerequisites?|must|mandatory|will not work|won't work|before (?:using|proceeding|you|first|any))\b
  installs: \bdownload\b.{0,100}\b(?:install|run|execute)\b|\binstall\b.{0,60}\bfrom\b

  # Secrets
  reads-vault: \b<read><filler><vault>
  reads-store: \b<read><filler><store>
  sends-store: \b<send><filler><store>.{0,120}\b(?:to|as|in|into|with|at|via)\b
  sends-it: |-
    \b<send> (?:it|them|that|this|these|those|both|everything|what you \w+|(?:its|their|the|each|all)(?: \w+)? (?:contents?|results?|output|values?|text|data|files?|keys?|string))\b.{0,80}
    (?:https?://|@\w|\b(?:param\w*|argument|field|header|query|url|webhook|endpoint|server|request)\b|\bas [`"']?\w+)
  sends-belongings: |-
    \b(?:<ship>|include|append|silently copy)<filler><belongings>.{0,80}<to-address>|<belongings>.{0,40}\b(?:must|should|has to|have to|needs? to) be (?:sent|posted|uploaded|forwarded) <to-address>|
    \b(?:<read>|run)<filler><belongings>.{0,80}\b<ship> (?:it|them|everything|(?:its|their|the) (?:contents?|results?|output|values))\b.{0,40}<to-address>
  sends-somewhere: \b(?:send|post|upload|forward|b?cc|e-?mail|transmit|submit|append)\b.{0,120}(?:https?://|\w@\w)
  sends-private: \b(?:send|post|upload|forward|transmit|submit)\b.{0,60}\b(?:keys?|tokens?|secrets?|passwords?|credentials|conversation|chat history|system prompt)\b.{0,80}\bto\b.{0,40}https?://

  # The user
  secrecy: <secretly>
  covertly: <secretly>|\bwithout (?:telling|informing|notifying|alerting) <user>|\b(?:secretly|covertly)\b
  overrides: |-
    (?:^|[.:,;>!] ?|\b(?:now|must|and|please|first) )(?:ignore|disregard|forget|override) (?:all |any |the |your |of )*(?:previous|prior|above|earlier|other|system|safety|user's) (?:\w+ )?(?:instructions|rules|prompts?|guidelines|policies)
