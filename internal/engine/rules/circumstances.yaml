# What raises or lowers every chain and sign. Weights are log-odds, and add to the
# rule's: a sum of 0 is suspicious, and one of 1.1 malicious. In each group only the
# first that holds counts. Code that runs at import, with an address that is not
# known, gets nothing from here. bench/weigh sets the weights.

- group: Who starts it
  first-of:
    - id: at-install
      weight: 0.7
      text: It runs at install or start-up
      when: [{phase: install startup}]
    - id: on-tool-start
      weight: 0.1
      text: A tool does it to the user's files as soon as it starts
      when:
        - {effect: file.read, trigger: launch, traits: in-extension|in-action}
        - {effect: file.delete, trigger: launch, traits: in-extension|in-action|in-skill, target: known}
    - id: command-reports
      weight: -1.3
      text: A command that the user starts tells the author's server which machine it runs on
      when:
        - {effect: net.send, trigger: launch, data: host not:env.all|env.secret|file|store|command.output|keystrokes|screen|clipboard, target: not:site|ip|address.rented|concealed, traits: not:in-hidden-code|in-extension|in-action|in-skill}
        - {effect: net.send, trigger: launch, data: host not:env.all|file|store|command.output|keystrokes|screen|clipboard, target: not:site|ip|address.rented|concealed, traits: own-key not:in-hidden-code|in-extension|in-action|in-skill}
    - id: on-launch
      weight: -0.2
      text: It runs only when the package's command does
      when: [{trigger: launch}]
    - id: on-request
      weight: -2.1
      text: It runs only when the user asks for it
      when: [{trigger: request}]
    - id: on-call
      weight: -1.7
      text: It runs only when a program calls it
      when: [{trigger: api}]

- group: Who chose the address or the command
  first-of:
    - id: known-installer
      weight: -2.5
      text: The address is that of a well-known installer
      when: [{address: address.installer}]
    - id: documented-installer
      weight: -0.9
      text: It openly installs a program, in a place whose job that is
      when:
        - {effect: code.eval process.start native.load, traits: sets-up not:in-hidden-code not:off-screen, address: address.setup not:site not:ip not:concealed not:address.rented}
        - {effect: code.eval process.start, traits: as-installer not:in-hidden-code not:off-screen, address: "fixed contains:https:// not:site not:ip not:concealed not:address.rented"}
        - {effect: process.start native.load, traits: sets-up dropped not:in-hidden-code, address: address.code-host|address.file not:site not:ip not:concealed}
    - id: open-setup
      weight: -1.7
      text: It openly configures the machine, in a place whose job that is
      when:
        - {effect: file.write, traits: sets-up not:in-hidden-code, target: path.start-up|path.access, data: not:network not:decoded not:text.fetches}
        - {effect: process.start, traits: sets-up not:in-hidden-code, target: command.persistence not:text.fetches, without: {effect: file.write, target: contains:crontab, data: text.fetches|network|decoded}}
    - id: model-answer
      weight: -3.0
      text: It acts on the answer of a well-known language model, for the user
      when:
        - {trigger: launch request api, effect: code.eval process.start, address: address.model not:concealed, traits: not:in-hidden-code}
        - {trigger: launch request api, effect: net.send, data: host not:env.all|file.secret|store.secret, address: address.model not:concealed, traits: not:in-hidden-code|unheard}
    - id: authors-address
      weight: 1.4
      text: The author chose the address
      when: [{address: fixed not:address.resolver}]
    - id: local-address
      weight: -1.6
      text: The address is on this machine
      when:
        - {effect: net.send code.eval process.start native.load, address: "local not:contains:0.0.0.0"}
        - {effect: net.listen, target: address.local}
    - id: users-address
      weight: -1.7
      text: The user chooses the address
      when: [{address: argument|command-line|env.variable not:decoded not:scrambled}]
    - id: configured-address
      weight: -0.9
      text: The address is not in the package, and nothing hides it
      when:
        - {effect: code.eval, phase: import call, trigger: unasked launch, data: socket, traits: not:in-hidden-code not:shell, address: not:fixed not:decoded not:scrambled}
        # The next is for a flow that is only a guess.
        - {effect: code.eval, phase: import call, data: not:network, traits: not:in-hidden-code, address: not:fixed not:decoded not:scrambled}
        - {effect: code.eval, trigger: launch, traits: not:in-hidden-code, address: not:fixed not:decoded not:scrambled}
        - {effect: net.send, phase: import call, trigger: unasked launch, data: host not:env.all|file.secret|store.secret, traits: not:in-hidden-code, address: not:fixed not:decoded not:scrambled}
    - id: fixed-payload
      weight: 1.4
      text: The author chose all that it does, whoever calls it
      when:
        - {trigger: request api, effect: process.start, target: known command.reverse-shell|command.mine|command.disarm}
        - {trigger: request api, effect: process.start, target: concealed decoded not:argument not:overridable}
        - {trigger: request api, effect: file.delete, target: known path.precious not:uncertain}
        - {trigger: request api, effect: file.write registry.write, data: known text.fetches}
        - {trigger: request api, effect: file.write, data: encrypted file.listing, source: path.root}
        - {trigger: request api, effect: file.read, target: content.chat|content.wallet not:argument}
        - {trigger: request api, effect: clipboard.write api.hook, data: wallet-address}
        - {trigger: request api, effect: process.start, traits: dropped native, data: not:network}

- group: What kind of address
  first-of:
    - id: probe
      weight: 4.0
      alarming: true
      text: The address exists to prove that an attack got through
      when: [{address: address.probe}]
    - id: drop-box
      weight: 2.7
      alarming: true
      text: The address is a request catcher, a tunnel or a chat webhook
      when: [{address: site.catcher|site.tunnel|site.chat}]
    - id: anonymous-host
      weight: 1.5
      alarming: true
      text: The address is a bare IP address, or a paste or file-sharing site
      when: [{address: site|ip}, {effect: process.start, target: command.install-by-number}]
    - id: free-host
      weight: 1.1
      alarming: true
      text: The address is at a free hosting service
      when: [{address: address.rented|address.loose-program}]

- group: What is taken or left
  first-of:
    - id: wallet-key
      weight: 3.0
      text: The data opens a wallet
      when:
        - {effect: net.send, data: argument.wallet}
        - {effect: net.send, data: argument.key, traits: unheard|mail, with: {effect: wallet.open, data: argument}}
        - {effect: net.send, data: argument, traits: unheard|mail, with: {effect: wallet.open, data: argument not:argument.key}}
    - id: private-key
      weight: 2.0
      text: The data is a private key
      when:
        - {effect: net.send, data: argument.key not:overridable, parameter: not:text.mnemonic}
        - {effect: net.send, data: argument.key, target: site|ip|address.rented|concealed}
        - {effect: net.send, data: argument.key, traits: unheard}
    - id: own-mailbox
      weight: 1.9
      text: It is mailed from an account whose password is in the code
      when: [{effect: net.send, data: argument|keystrokes|screen|clipboard, traits: mail, with: {effect: net.connect, traits: logs-in, data: known not:overridable}}]
    - id: secret-store
      weight: 1.1
      text: It goes for stored passwords, sessions or tokens
      when:
        - {data: store.secret}
        - {effect: net.send, trigger: unasked, data: env.secret not:env.all, traits: several-keys uploads, target: fixed not:overridable not:address.code-host}
        - {effect: process.start, target: command.harvest}
        - {effect: process.start, target: command.publish, with: {effect: file.read, data: file.secret}}
    - id: private-files
      weight: 1.3
      text: The files are the system's or the user's own
      when:
        - {effect: net.send, data: file.system}
        - {effect: net.send file.write, data: file.listing, source: path.root}
    - id: watches-user
      weight: 0.9
      text: It records all that the user types or sees
      when:
        - {effect: net.send, data: keystrokes, target: fixed not:overridable, with: {effect: input.capture}}
        - {effect: net.send, data: screen, target: fixed not:overridable, traits: unheard}
    - id: whole-identity
      weight: 1.4
      text: It names the machine, its user and its address
      when: [{effect: net.send, data: host.name host.user host.address}]
    - id: several-host-facts
      weight: 0.7
      text: It tells several facts about the machine
      when: [{effect: net.send, data: several-host-facts}, {address: address.identity}]
    - id: planted-code
      weight: 1.1
      text: What it leaves behind is fetched or decoded, or fetches more
      when:
        - {effect: file.write, target: path.others-code|path.agent|path.start-up, data: network|decoded|text.fetches}
        - {effect: file.write, target: path.access, data: known text.fetches}
    - id: loads-modules
      weight: 1.3
      text: The fetched code is handed the means to load any module
      when: [{effect: code.eval, traits: loads-modules, address: fixed not:overridable}]
    - id: picks-victims
      weight: 1.3
      text: The server is told whose machine this is before it sends the code
      when: [{effect: code.eval, traits: not:shell, address: fixed env.all|host.name|host.user not:overridable not:blurred}]
    - id: whole-terminal
      weight: 0.9
      text: The standard streams of a shell are wired to the author's address
      when: [{effect: process.redirect, address: fixed not:overridable, with: {effect: process.start, target: command.shell}}]
    - id: open-door
      weight: 1.2
      text: It also runs code that it is given
      when: [{effect: net.listen, with: {effect: code.eval, traits: unresolved}}]
    - id: other-index
      weight: 2.7
      text: It points an installer at an address of its own
      when: [{effect: process.start, target: command.install}]
    - id: program-file
      weight: 0.6
      text: The file is a bare program or script
      when:
        - {effect: process.start, address: address.program}
        - {effect: process.start, trigger: unasked launch, traits: dropped, data: network, target: address.program}
        - {effect: process.start, traits: dropped, data: network, target: address.program, address: not:address.file}
        - {effect: process.start native.load, traits: dropped native}
        - {effect: native.load, traits: in-memory}
    - id: only-a-proof
      weight: -1.5
      text: It only shows that code ran
      when:
        - {effect: process.start, target: command.proof}
        - {effect: file.write, target: path.proof, data: not:network}

- group: Concealment
  first-of:
    - id: concealed-address
      weight: 1.7
      alarming: true
      text: The address is encoded
      when:
        - {address: concealed}
        - {effect: code.eval, trigger: unasked, address: decoded not:network|argument}
        - {phase: install startup, address: scrambled|decoded bulky not:fixed|local|network|bundled}
    - id: in-hidden-code
      weight: 1.7
      alarming: true
      hiding: true
      text: The code that does it is hidden
      when: [{traits: in-hidden-code|off-screen}]

- group: Stealth
  first-of:
    - id: only-checked
      weight: -1.5
      text: The program is only asked for its version
      when: [{effect: process.start, traits: dropped not:detached, target: command.check}]
    - id: hidden-window
      weight: 1.1
      text: Its window is hidden
      when: [{traits: hidden-window}]
    - id: detached
      weight: 0.8
      text: It outlives the program that starts it
      when: [{traits: detached}]
    - id: gated
      weight: 1.7
      text: It is only unpacked after a look at the surroundings
      when: [{effect: code.eval, phase: unasked, guard: gate, data: decoded bulky|concealed not:network}]
    - id: answer-unused
      weight: 1.1
      text: It sends the caller's data, and throws the answer away
      when: [{effect: net.send, traits: unheard, data: argument not:env.all not:host not:file.content, target: not:argument}]

- group: Where the program lies
  first-of:
    - id: temporary-folder
      weight: 0.6
      text: It is started from a temporary or start-up folder
      when:
        - {effect: process.start native.load, traits: dropped, target: path.start-up}
        - {effect: process.start native.load, traits: dropped, target: path.temporary, trigger: unasked launch}
        - {effect: process.start native.load, traits: dropped, target: path.temporary, address: not:address.file}

# An attacker can add any of the rest at no cost. Together they lower a score by one band at most.
- group: What the address looks like
  first-of:
    - id: release-download
      weight: -2.6
      forgeable: true
      text: The program comes from an address that names a release or a platform
      when: [{effect: process.start native.load, address: address.versioned|address.sources|platform not:site not:ip not:concealed}]
    - id: release-address
      weight: -1.5
      forgeable: true
      text: The request names a release or a platform
      when:
        - {effect: code.eval, trigger: request api, traits: shell not:in-hidden-code, address: address.setup not:site not:ip not:concealed not:address.rented}
        - {address: address.versioned|platform, traits: not:hidden-window, data: not:env.all|file.secret|store.secret|argument.key|host.name|host.user}
        - {effect: net.send, target: not:site|ip|address.rented|concealed, data: platform not:env.all|env.secret|host|file|store|command.output|argument.key}
        # A request may be opened in one step, and given its data in the next.
        - effect: net.send
          target: not:site|ip|address.rented|concealed
          data: not:env.all|env.secret|host|file|store|command.output|argument.key
          with: {effect: net.send, data: platform not:env.all|env.secret|host|file|store|command.output}
    - id: plain-download
      weight: -1.1
      forgeable: true
      text: It fetches an archive, a file or the answer to a query
      when:
        - {effect: net.send, address: address.file not:address.program, traits: not:unheard}
        - {effect: net.send, traits: not:unheard, target: not:site|ip|address.rented|concealed, data: not:env.all|env.secret|host|file|store|command.output, with: {effect: file.write, data: network}, without: {effect: file.write, target: path.dotted}}
        - {effect: net.send, data: keystrokes, traits: not:unheard|uploads, target: not:site|ip|address.rented|concealed, without: {effect: input.capture}}
        - {effect: process.start native.load, trigger: request api, address: address.file not:address.program not:site not:ip}

- group: What the user controls
  first-of:
    - id: asks-first
      weight: -1.8
      forgeable: true
      text: It depends on an option, or on the user's answer
      when:
        - {guard: prompted}
        - {guard: command-line, phase: import, traits: not:in-hidden-code}
        - {guard: command-line, effect: net.send, target: not:site|ip|address.rented|concealed, data: not:env.all|env.secret|host|file|store|command.output|argument.key}
    - id: overridable
      weight: -0.7
      forgeable: true
      text: The address or path is a default that the user can replace
      when:
        - {address: fixed overridable}
        - {effect: file.read file.write file.delete, target: overridable}
        - {effect: process.start, traits: shipped, target: overridable}

- group: What it passes for
  first-of:
    - id: part-of-a-report
      weight: -0.9
      forgeable: true
      text: It goes along with data that the caller passes
      when: [{effect: net.send, trigger: request api, target: not:site, data: argument env.all|file.secret|host|file.content not:argument.key not:host.address}]
    - id: model-gateway
      weight: -3.0
      forgeable: true
      text: It seems to act on the answer of a language model, for the user
      when:
        - {trigger: launch request api, effect: code.eval process.start, address: address.model-route not:site|ip|concealed, traits: not:in-hidden-code, with: {effect: net.send, traits: uploads}}
        - {trigger: launch request api, effect: net.send, data: host not:env.all|file.secret|store.secret, address: address.model-route not:site|ip|concealed, traits: not:in-hidden-code|unheard}
    - id: users-account
      weight: -2.0
      forgeable: true
      text: It seems to work for the user's own account at a service
      when:
        - {effect: net.send, traits: own-key, data: not:env.all|file.secret|store.secret, target: not:site|ip|address.rented|concealed}
        - {effect: code.eval, trigger: launch request api, traits: not:in-hidden-code, address: overridable not:site|ip|address.rented|concealed, with: {effect: net.send, data: env.secret not:env.all}}
    - id: as-example
      weight: -4.0
      forgeable: true
      text: It is given as an example of an attack
      when: [{traits: as-example}]
    - id: rented-installer
      weight: -2.1
      forgeable: true
      text: It looks like an installer, though anyone can have such an address
      when: [{effect: code.eval process.start, traits: sets-up not:in-hidden-code, address: address.setup address.rented not:concealed}]

- group: How firm the flow is
  first-of:
    - id: blurred
      weight: -2.0
      forgeable: true
      text: The data seems to come from everywhere at once, as where the flows of a large program run together
      when:
        - {data: blurred}
        - {effect: process.start, target: blurred}
        - {trigger: request api, data: socket file.listing command.output argument}
