# What guard knows of each package manager. The fields are explained in manager.go.
# Lists are words parted by spaces, and a verb of two words is joined by a colon.

npm: &npm
  program: npm
  ecosystem: npm
  manifests: package.json
  lockfiles: package-lock.json npm-shrinkwrap.json
  verbs:
    pass: >
      (none) access adduser audit bin bugs cache completion config c deprecate diff dist-tag docs doctor explain
      find-dupes fund get help info list ll la login logout ls org outdated owner pack ping pkg prefix profile publish
      query repo restart root run run-script sbom search set show star stars start stop t team test token tst unpublish
      unstar v version view whoami why
    frozen: ci clean-install ic install-clean rebuild rb
    install: install i in ins inst isnt add
    edit: uninstall un remove rm r unlink update up upgrade dedupe ddp prune audit:fix
    run: exec x create init
  flags-follow: true
  exact-folder: true
  flags:
    valued: >
      --tag --omit --include --install-strategy --before --cache --loglevel --save-prefix --lockfile-version --cpu --os --libc
      --userconfig --workspace -w --otp --audit-level --only --call -c --location --min-release-age --script-shell --scope
      --fetch-retries --fetch-timeout --node-options
    switches: -ws --workspaces --if-present -y --yes -D -E --save-dev --legacy-peer-deps
    global: -g --global --location=global
    folder: --prefix -C
    index: --registry
    spec: --package -p
    lock-only: --package-lock-only --dry-run
    installing: >
      --omit --include --production --only --install-strategy --install-links --legacy-peer-deps --strict-peer-deps --force -f
      --ignore-scripts --foreground-scripts --no-audit --no-fund --no-optional --no-bin-links --prefer-offline --offline --cache
      --loglevel --json --cpu --os --libc --workspace -w --workspaces -ws --include-workspace-root --before --min-release-age
    refused: --no-save --no-package-lock --userconfig --globalconfig
  rehearse:
    args: --package-lock-only --ignore-scripts --no-audit --no-fund
    env: {npm_config_ignore_scripts: "true", npm_config_update_notifier: "false"}
  # It rewrites this even when it installs nothing, and then believes it.
  records: node_modules/.package-lock.json
  seal-resolve: {env: {npm_config_allow_git: none}}
  seal-gate: {env: {npm_config_allow_git: none, npm_config_allow_remote: none}}
  install: install
  freeze: --package-lock
  # It looks again for an optional dependency that the lockfile lacks, and must not find one that was held back.
  gated-steps: cooled-install
  registry-variable: npm_config_registry
  keep-addresses: true
  gate:
    args: --registry={gate} --cache={scratch}/cache --fetch-retries=0 --no-update-notifier
  scope-flag: --{scope}:registry={gate}
  trees: "{scratch}/cache/_npx/*/node_modules"
  global-tree: root --global

npx:
  <<: *npm
  program: npx
  flags-follow: false
  verbs: {run: (any)}

pnpm:
  program: pnpm\d*
  ecosystem: npm
  manifests: package.json pnpm-workspace.yaml
  lockfiles: pnpm-lock.yaml
  plain-project: true
  starting: exec
  exact-folder: true
  runs-scripts: true
  verbs:
    pass: >
      (none) audit bin c cache config doctor exec get help info init licenses list ll login logout ls outdated pack publish
      root run run-script set start store:path store:prune store:status t test version view whoami why
    frozen: fetch rebuild rb prune approve-builds
    install: install i
    edit: add remove rm uninstall un update up upgrade dedupe
    run: dlx create
    refused: deploy env import install-test it link ln unlink patch patch-commit patch-remove self-update setup store
  flags:
    valued: --filter -F --filter-prod --reporter --loglevel --store-dir --save-catalog-name --depth --cpu --os --libc --network-concurrency
    switches: -r --recursive -w --workspace-root --parallel --stream --if-present
    folder: --dir -C
    index: --registry
    spec: --package
    frozen: --frozen-lockfile
    thawed: --no-frozen-lockfile
    lock-only: --lockfile-only --resolution-only
    installing: --filter -F --ignore-scripts --no-optional --prefer-offline --offline --force --reporter --store-dir --shamefully-hoist
    refused: -g --global --no-lockfile --lockfile-dir --config --interactive -i
  refused-settings: configDependencies|(?im)^\s*(git-?branch-?lockfile\W+true|lockfile-?dir)
  frozen-when: ci
  pass: {env: {npm_config_verify_deps_before_run: "false", pnpm_config_verify_deps_before_run: "false"}}
  # Its prune would install what the lockfile lacks.
  frozen: {args: --config.frozen-lockfile=true}
  rehearse:
    args: --lockfile-only --config.ignore-scripts=true
    env: {npm_config_ignore_scripts: "true"}
  install: install
  freeze: --frozen-lockfile
  registry-variable: npm_config_registry
  gate:
    args: --config.registry={gate} --config.cache-dir={scratch}/cache --config.store-dir={scratch}/store --config.fetch-retries=0
  seal-gate: {args: --config.block-exotic-subdeps=true}
  flags-first: true
  scope-flag: --config.{scope}:registry={gate}
  trees: "{scratch}/cache/dlx/*/*/node_modules"

yarn:
  program: yarn(pkg|-berry|-classic)?
  ecosystem: npm
  manifests: package.json
  lockfiles: yarn.lock
  starting: exec
  runs-scripts: true
  verbs:
    pass: >
      audit bin cache check config exec help info init licenses list login logout node outdated pack publish run test version
      versions why workspaces:info workspaces:run
    install: (none) install
    edit: add remove upgrade
    refused: create global import policies unplug upgrade-interactive workspace
  flags:
    valued: --network-timeout --network-concurrency --mutex --cache-folder --scope --pattern
    switches: --frozen-lockfile --production --prod --ignore-scripts --ignore-engines --ignore-optional --offline --prefer-offline --non-interactive --check-files
    index: --registry
    frozen: --frozen-lockfile --pure-lockfile
    installing: --ignore-scripts --ignore-engines --ignore-optional --production --offline --prefer-offline --network-timeout --cache-folder
    refused: --cwd --no-lockfile --modules-folder --use-yarnrc
  refused-settings: (?m)^"?--(\S+\.)?(no-lockfile\W+true|modules-folder)
  # With workspaces, --frozen-lockfile installs what the lockfile lacks.
  frozen-when: never
  # It cannot resolve without installing.
  in-scratch: true
  rehearse:
    args: --ignore-scripts --non-interactive --no-bin-links
  install: install
  freeze: --frozen-lockfile
  registry-variable: YARN_REGISTRY
  keep-addresses: true
  gate:
    args: --registry={gate}
    env: {YARN_REGISTRY: "{gate}", npm_config_registry: "{gate}"}

# Told from the one above by its version.
yarn-berry:
  ecosystem: npm
  manifests: package.json
  lockfiles: yarn.lock
  starting: exec
  runs-scripts: true
  verbs:
    pass: bin cache config constraints exec explain info node npm pack run version why workspaces:list
    frozen: rebuild workspaces:focus
    install: (none) install
    edit: add remove up dedupe
    refused: init link patch patch-commit plugin set unlink unplug upgrade-interactive workspace workspaces
    run: dlx create
  flags:
    valued: --mode
    switches: --immutable --frozen-lockfile --inline-builds --json
    folder: --cwd
    spec: --package -p
    frozen: --immutable --frozen-lockfile
    thawed: --no-immutable
    lock-only: --mode=update-lockfile
    installing: --mode --json
    refused: --interactive -i
  frozen-when: ci
  # Its lockfile holds no hash of the registry's archive, so the gate has to deliver that.
  gated-steps: resolve install
  rehearse:
    args: --mode=update-lockfile
    env: &berry-cache
      YARN_GLOBAL_FOLDER: "{scratch}/global"
      YARN_CACHE_FOLDER: "{scratch}/cache"
      YARN_INSTALL_STATE_PATH: "{scratch}/state.gz"
  install: install
  freeze: --immutable
  registry-variable: YARN_NPM_REGISTRY_SERVER
  gate:
    env: {YARN_NPM_REGISTRY_SERVER: "{gate}", YARN_UNSAFE_HTTP_WHITELIST: 127.0.0.1, YARN_HTTP_RETRY: "0", YARN_HTTP_TIMEOUT: "600000"}
  uncached: {env: *berry-cache}

bun: &bun
  program: bun
  ecosystem: npm
  manifests: package.json
  lockfiles: bun.lock bun.lockb
  runs-scripts: true
  verbs:
    pass: (none) audit build help info outdated pm:bin pm:cache pm:ls pm:pack pm:version pm:whoami publish run test why
    frozen: ci pm:trust
    install: install i
    edit: add a remove rm update
    run: x
    refused: c create init link patch patch-commit pm upgrade
  flags:
    valued: --filter -F --omit --linker --backend --cache-dir --cpu --os --libc --minimum-release-age --network-concurrency --env-file
    switches: --bun -b --watch --hot
    folder: --cwd
    index: --registry
    spec: --package
    frozen: --frozen-lockfile --production -p
    lock-only: --lockfile-only --dry-run
    installing: --omit --linker --backend --cache-dir --ignore-scripts --offline --prefer-offline --cpu --os --libc
    refused: -g --global --no-save --no-verify --config -c --interactive -i --install
  # Without node_modules, bun installs whatever a script imports.
  pass: {args: --no-install}
  rehearse:
    args: --lockfile-only --ignore-scripts
  install: install
  freeze: --frozen-lockfile
  registry-variable: BUN_CONFIG_REGISTRY
  keep-addresses: true
  gate:
    args: --registry={gate}
    env: {BUN_INSTALL_CACHE_DIR: "{scratch}/cache"}
  uncached: {env: {TMPDIR: "{scratch}"}}
  trees: "{scratch}/bunx-*/node_modules"

bunx:
  <<: *bun
  program: bunx
  verbs: {run: (any)}

pip:
  program: pip[\d.]*
  ecosystem: pypi
  ignores: UV_
  verbs:
    pass: (none) cache check completion config debug freeze hash help index inspect list show uninstall
    gated: install download wheel lock
  printing: lock
  flags:
    valued: >
      --platform --python-version --implementation --abi --src --upgrade-strategy -C --config-settings --global-option --no-binary
      --only-binary --progress-bar --root-user-action --report --log --keyring-provider --retries --timeout --exists-action
      --trusted-host --cert --client-cert --cache-dir --use-feature --use-deprecated -d --dest -w --wheel-dir -o --output --group
    switches: --disable-pip-version-check --require-virtualenv
    target: -t --target --prefix --root --python
    index: -i --index-url --index --pypi-url
    extra-index: --extra-index-url --extra-index
    links: -f --find-links
    list: -r --requirement -c --constraint --build-constraint
    spec: -e --editable
    refused: --isolated --proxy
  registry-variable: PIP_INDEX_URL
  gate:
    env: &pip-gate
      PIP_INDEX_URL: "{gate}"
      PIP_EXTRA_INDEX_URL: "{extras}"
      # An empty value would leave those of pip.conf in force.
      PIP_FIND_LINKS: "{scratch}/empty"
      PIP_NO_CACHE_DIR: "1"
      PIP_DISABLE_PIP_VERSION_CHECK: "1"
      PIP_RETRIES: "1"
      PIP_TIMEOUT: "600"
      PIP_DEFAULT_TIMEOUT: "600"
  seal-gate: &pip-seal {env: {PIP_PROXY: "{proxy}"}}

uv: &uv
  program: uv
  ecosystem: pypi
  ignores: PIP_
  manifests: pyproject.toml uv.toml
  lockfiles: uv.lock
  verbs:
    pass: >
      (none) auth cache help init publish python self workspace pip:check pip:freeze pip:list pip:show pip:tree pip:uninstall
      tool:dir tool:list tool:uninstall tool:update-shell
    install: sync export tree
    edit: add remove
    lock: lock
    gated: pip:install pip:sync pip:compile tool:install build venv
    run: tool:run
    sync-and-run: run
  printing: export tree pip:compile
  takes-lists: pip:sync pip:compile
  flags:
    valued: >
      -m --marker --optional --group --bounds --rev --tag --branch --extra --package --no-install-package --index-strategy
      --keyring-provider -P --upgrade-package --upgrade-group --resolution --prerelease --prerelease-package --fork-strategy
      --exclude-newer --exclude-newer-package --no-sources-package --reinstall-package --link-mode -C --config-setting
      --config-settings-package --no-build-isolation-package --no-build-package --no-binary-package --cache-dir --refresh-package
      --color --allow-insecure-host --output-format --no-extra --no-group --only-group --no-editable-package --python-platform
      --python-version --env-file --cert --only-binary --excludes -o --output-file --out-dir --format --with-executables-from
    switches: --offline --system-certs
    target: -t --target --prefix -p --python
    index: -i --index-url --default-index
    extra-index: --extra-index-url --index
    links: -f --find-links
    list: >
      -r --requirements --requirement -c --constraints --constraint --overrides --override -b --build-constraints --build-constraint
      --with-requirements
    spec: -e --editable --from -w --with --with-editable
    frozen: --frozen
    lock-only: --no-sync --dry-run
    resolving: >
      --locked -U --upgrade -P --upgrade-package --upgrade-group --resolution --prerelease --prerelease-package --fork-strategy
      --exclude-newer --exclude-newer-package --no-sources --no-sources-package --index-strategy --dry-run
    installing: >
      -p --python --active --package --group --no-install-project --no-install-workspace --no-install-package --link-mode
      --compile-bytecode -C --config-setting --no-build --no-build-isolation --no-binary-package --no-build-package --offline -n --no-cache
    refused: --directory --project --config-file --no-config --script --torch-backend
  refused-settings: (?m)^\s*(find-links\s*=|format\s*=\s*["']flat|torch-backend\s*=)
  list-variables: UV_CONSTRAINT UV_OVERRIDE UV_BUILD_CONSTRAINT
  refused-variables: UV_PROJECT UV_WORKING_DIR UV_WORKING_DIRECTORY
  # To resolve, it builds sdists; to build, it fetches what no lockfile lists.
  gated-steps: resolve install
  in-scratch: true
  rehearse:
    args: --no-sync
    env: {UV_NO_CACHE: "1", UV_HTTP_TIMEOUT: "600"}
  lock: lock
  install: sync --inexact
  prune: sync
  freeze: --frozen
  registry-variable: UV_DEFAULT_INDEX
  gate:
    env: &uv-gate
      UV_DEFAULT_INDEX: "{gate}"
      UV_INDEX: "{extras}"
      UV_INDEX_URL: ""
      UV_EXTRA_INDEX_URL: ""
      UV_FIND_LINKS: ""
      UV_TORCH_BACKEND: ""
      UV_LOCKED: ""
      UV_HTTP_TIMEOUT: "600"
  uncached: &uv-uncached {env: {UV_NO_CACHE: "1"}}
  trees: $UV_TOOL_DIR/* $XDG_DATA_HOME/uv/tools/* $HOME/.local/share/uv/tools/* $APPDATA/uv/tools/* $UV_PROJECT_ENVIRONMENT

uvx:
  <<: *uv
  program: uvx
  verbs: {run: (any)}

pipx:
  program: pipx
  ecosystem: pypi
  ignores: UV_
  verbs:
    pass: (none) completions ensurepath environment expose help interpreter list pin unexpose uninject uninstall uninstall-all unpin
    gated: install inject upgrade upgrade-all upgrade-shared reinstall reinstall-all
    run: run
  flags:
    valued: --suffix --backend --cooldown --python-args --fetch-python --skip
    target: --python
    list: -r --requirement
    spec: --spec --with --preinstall
    # pipx would store these, and with them the gate's address.
    refused: --pip-args --index-url -i
  registry-variable: PIP_INDEX_URL
  # It installs with pip or with uv.
  gate:
    env: {<<: [*pip-gate, *uv-gate]}
  uncached: *uv-uncached
  run: {args: --no-cache}
  seal-gate: *pip-seal
  trees: $PIPX_HOME/venvs/* $XDG_DATA_HOME/pipx/venvs/* $HOME/.local/share/pipx/venvs/* $HOME/.local/pipx/venvs/*

poetry:
  program: poetry
  ecosystem: pypi
  manifests: pyproject.toml
  lockfiles: poetry.lock
  starting: run
  verbs:
    pass: (none) about cache check config env export help init list new publish python run search show source version
    install: install sync
    edit: add remove update
    lock: lock
  flags:
    valued: -G --group -E --extras --optional --python --platform --markers --source --with --without --only
    switches: -n --no-interaction --ansi
    folder: -C --directory -P --project
    lock-only: --lock --dry-run
    installing: -n --no-interaction --with --without --only --no-cache
  refused-settings: requires-plugins
  frozen-when: locked
  # Poetry cannot be pointed at a gate without changing its lockfile, so it may build no sdist:
  # while it resolves, by being unable to make the environment that a build needs.
  rehearse:
    args: --lock
    env: {POETRY_VIRTUALENVS_CREATE: "false", VIRTUALENV_CREATOR: refused-by-customs}
  seal-install: {env: {POETRY_INSTALLER_ONLY_BINARY: ":all:"}}
  hint: under guard, Poetry builds no sdist. If it needed to, install that package with uv or pip; once it is locked, --allow-incomplete lets Poetry build it
  lock: lock
  install: install --no-root
  # Its sync would remove more than remove does.
  repeated: remove
  trees: $POETRY_VIRTUALENVS_PATH/* $XDG_CACHE_HOME/pypoetry/virtualenvs/* $HOME/.cache/pypoetry/virtualenvs/* $HOME/Library/Caches/pypoetry/virtualenvs/*
  seeded: pip setuptools wheel
