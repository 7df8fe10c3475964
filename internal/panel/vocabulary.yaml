# What the built-in critique knows beyond the analysis.

# What a file is. The first kind counts whose file pattern matches, or else the one
# of whose words the code has the largest share, and at least half.
kinds:
  - {noun: "a package's build script", file: '(^|/)setup\.py$'}
  - {noun: "a package's manifest", file: '(^|/)(package\.json|pyproject\.toml|setup\.cfg)$'}
  - {noun: a hook that Python runs at start-up, file: '\.pth$|(^|/)(site|user)customize\.py$'}
  - {noun: an install script, file: '(^|/)(pre|post)?-?install\.\w+$'}
  - {noun: a test, file: '(^|/)(test_[^/]*|[^/]*[._](test|spec)\.\w+)$'}
  - {noun: a shell script, file: '\.(sh|bash|bat|cmd|ps1)$'}
  - {noun: a web framework, words: [route, request, response, template, session, wsgi, middleware, view]}
  - {noun: a web server, words: [createserver, listen, request, response, port, content-type]}
  - {noun: an HTTP client, words: [headers, timeout, redirect, proxy, retries, url, status_code, adapter]}
  - {noun: a command-line tool, words: [argv, usage, --help, exit, option, stderr]}
  - {noun: a parser, words: [token, parse, syntax, lexer, grammar, peek]}
  - {noun: a database library, words: [cursor, commit, rollback, select, transaction, column]}
  - {noun: a logging library, words: [logger, handler, formatter, level, record, emit]}
  - {noun: a library for terminals, words: [ansi, color, bold, terminal, reset, foreground]}
  - {noun: a cryptographic library, words: [encrypt, decrypt, cipher, nonce, digest, padding]}

# What is at stake, by rule or else by family, and what has to be assumed to call it harm.
stakes:
  exfiltration/environment:
    harm: Environment variables hold the credentials and tokens of developers and build servers, so this is data theft, and opens the way to those people's own packages
    assumed: that whoever receives the data should not have it
  exfiltration:
    harm: Whoever receives the data can use it at once, and it cannot be called back
    assumed: that whoever receives the data should not have it
  theft:
    harm: Stored passwords and sessions let their new holder into the user's accounts
    assumed: that what is read is put to use
  execution:
    harm: Whoever supplies that code can do anything that the user can, which is remote code execution, and can take over the machine, steal data or install more malware
    assumed: that the code which it runs is harmful
  remote-control:
    harm: Whoever is at the other end can run any command as the user
    assumed: that the other end is not the user's own
  persistence:
    harm: It goes on running after the package is removed
    assumed: that the user did not want it to stay
  damage:
    harm: What it destroys or uses up is lost, whoever gains
    assumed: that the user did not want that
  hooking:
    harm: It can read or change what other code sends, payments and passwords included
    assumed: that what it intercepts is misused
  beacon:
    harm: It tells an outsider that the code ran, and where, which is how attackers find their way into a company
    assumed: that the receiver is an outsider
  hidden:
    harm: Code that cannot be read cannot be vetted, and can do anything that the user can
    assumed: that it is hidden to escape review, and not to protect a product
  flaw:
    harm: Anyone who can reach the server can use the flaw, whatever the author meant
    assumed: that no test on the way, and nothing in front of the server, stops such a request

# What the kind of an address says.
addresses:
  site.tunnel: which is temporary, and hides who is behind it
  site.catcher: which anybody can set up in seconds, without a name
  site.chat: which needs no server and leaves no name
  site.paste: whose content can change at any time
  site.share: where anybody can put a file
