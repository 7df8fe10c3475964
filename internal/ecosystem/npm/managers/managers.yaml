# What guard knows of each package manager. The fields are explained in internal/guard/manager/manager.go.
# Lists are words parted by spaces, and a verb of two words is joined by a colon.

npm: &npm
  program: npm\d*
  manifests: package.json
  lockfiles: package-lock.json npm-shrinkwrap.json
  verbs:
    pass: >
      (none) access adduser audit bin bugs cache completion config c deprecate diff dist-tag docs doctor explain
      find-dupes fund get help info list ll la login logout ls org outdated owner pack ping pkg prefix profile publish
      query repo restart root run run-script sbom search set show star stars start stop t team test token tst unpublish
      unstar v version view whoami why stage trust undeprecate help-search author home issues find se dist-tags add-user rum
      urn approve-scripts deny-scripts install-scripts
    frozen: ci clean-install ic install-clean rebuild rb
    install: install i in ins inst isnt add
    edit: uninstall un remove rm r unlink update up upgrade dedupe ddp prune audit:fix
    run: exec x create init
  emptying: ci clean-install ic install-clean
  rebuilding: rebuild rb
  runs-installed: true
  flags-follow: true
  exact-folder: true
  flags:
    valued: >
      --tag --omit --include --install-strategy --before --cache --loglevel --save-prefix --lockfile-version --cpu --os --libc
      --userconfig --workspace -w --otp --audit-level --only --call -c --location --min-release-age --script-shell --scope
      --fetch-retries --fetch-timeout --node-options --replace-registry-host --allow-scripts --allow-git --allow-remote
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
      --replace-registry-host --allow-scripts --allow-git --allow-remote --dangerously-allow-all-scripts --strict-allow-scripts
    partial: --workspace -w --workspaces -ws --dry-run --package-lock-only
    refused: --no-save --no-package-lock --userconfig --globalconfig
  rehearse:
    args: --package-lock-only --ignore-scripts --no-audit --no-fund
    env: {npm_config_ignore_scripts: "true", npm_config_update_notifier: "false"}
  traces: node_modules/.package-lock.json
  seal-resolve: {env: {npm_config_allow_git: none}}
  # The addresses in a package's shrinkwrap then lead to the gate too.
  seal-gate: {env: {npm_config_allow_git: none, npm_config_allow_remote: none, npm_config_replace_registry_host: always}}
  install: install
  freeze: --package-lock
  # It looks again for an optional dependency that the lockfile lacks, and must not find one that was held back.
  gated-steps: cooled-install
  # With the gate for its registry, npm 12 takes the lockfile's addresses for a stranger's.
  gate-install: {env: {npm_config_allow_remote: all}}
  registry-variable: npm_config_registry
  keep-addresses: true
  gate:
    args: --registry={gate} --cache={scratch}/cache --fetch-retries=0 --no-update-notifier
  scope-flag: --{scope}:registry={gate}
  trees: "{scratch}/cache/_npx/*/node_modules"
  global-tree: root --global

npx:
  <<: *npm
  program: npx\d*
  flags-follow: false
  verbs: {run: (any)}

pnpm:
  program: pnpm\d*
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
      cat-file cat-index find-hash ignored-builds la search dist-tag deprecate owner ping
    frozen: fetch rebuild rb prune approve-builds
    install: install i
    edit: add remove rm uninstall un update up upgrade dedupe
    run: dlx create
    refused: deploy env import install-test it link ln unlink patch patch-commit patch-remove self-update setup store
  rebuilding: rebuild rb approve-builds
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
  manifests: package.json
  lockfiles: yarn.lock
  starting: exec
  runs-scripts: true
  verbs:
    pass: >
      audit bin cache check config exec help info init licenses list login logout node outdated pack publish run test version
      versions why workspaces:info workspaces:run owner tag team generate-lock-entry global:bin global:dir global:list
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
  keeps-paths: true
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
  manifests: package.json
  lockfiles: yarn.lock
  starting: exec
  runs-scripts: true
  verbs:
    pass: bin cache config constraints exec explain info node npm pack run version why workspaces:list plugin:list plugin:runtime search
    frozen: rebuild workspaces:focus
    install: (none) install
    edit: add remove up dedupe
    refused: init link patch patch-commit plugin set unlink unplug upgrade-interactive workspace workspaces
    run: dlx create
  rebuilding: rebuild
  records: .yarn .pnp.cjs .pnp.loader.mjs .pnp.data.json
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
  manifests: package.json
  lockfiles: bun.lock bun.lockb
  superseded: {bun.lockb: bun.lock}
  runs-scripts: true
  verbs:
    pass: (none) audit build help info outdated pm:bin pm:cache pm:ls pm:pack pm:version pm:whoami publish run test why
      pm:hash pm:untrusted pm:default-trusted pm:view pm:pkg pm:why
    frozen: ci pm:trust
    install: install i
    edit: add a remove rm update
    run: x
    refused: c create init link patch patch-commit pm upgrade
  rebuilding: pm:trust
  # Its install leaves what is no longer needed.
  repeated: remove rm
  runs-installed: true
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
