# What guard knows of each package manager. The fields are explained in internal/guard/manager/manager.go.
# Lists are words parted by spaces, and a verb of two words is joined by a colon.

pip:
  program: pip[\d.]*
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
  ignores: PIP_
  manifests: pyproject.toml uv.toml
  lockfiles: uv.lock
  verbs:
    pass: >
      (none) auth cache help init publish python self workspace pip:check pip:freeze pip:list pip:show pip:tree pip:uninstall
      tool:dir tool:list tool:uninstall tool:update-shell generate-shell-completion
    install: sync export tree
    edit: add remove version
    lock: lock
    gated: pip:install pip:sync pip:compile tool:install build venv
    run: tool:run
    sync-and-run: run
  printing: export tree pip:compile
  # Given a version, it locks and installs the project again.
  reading: version
  takes-lists: pip:sync pip:compile
  flags:
    valued: >
      -m --marker --optional --group --bounds --rev --tag --branch --extra --package --no-install-package --index-strategy
      --keyring-provider -P --upgrade-package --upgrade-group --resolution --prerelease --prerelease-package --fork-strategy
      --exclude-newer --exclude-newer-package --no-sources-package --reinstall-package --link-mode -C --config-setting
      --config-settings-package --no-build-isolation-package --no-build-package --no-binary-package --cache-dir --refresh-package
      --color --allow-insecure-host --output-format --no-extra --no-group --only-group --no-editable-package --python-platform
      --python-version --env-file --cert --only-binary --excludes -o --output-file --out-dir --format --with-executables-from --bump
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
    writing: --bump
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
  keeps-paths: true
  rehearse:
    args: --no-sync
    env: {UV_NO_CACHE: "1", UV_HTTP_TIMEOUT: "600"}
  frozen-edit-skips-lock: true
  lock: lock
  install: sync --inexact
  install-flags: {--optional: --extra}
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
  # It would take a tool that is already installed.
  run: {args: --isolated}
  uncached: &uv-uncached {env: {UV_NO_CACHE: "1"}}
  trees: $UV_TOOL_DIR/* $XDG_DATA_HOME/uv/tools/* $HOME/.local/share/uv/tools/* $APPDATA/uv/tools/* $UV_PROJECT_ENVIRONMENT

uvx:
  <<: *uv
  program: uvx
  verbs: {run: (any)}

pipx:
  program: pipx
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
  environment: env info --path
  seeded: pip setuptools wheel

pdm:
  program: pdm
  manifests: pyproject.toml
  lockfiles: pdm.lock
  records: .pdm-python
  starting: run
  verbs:
    pass: (none) cache completion config export fix info list outdated python run search show use venv:list venv:activate venv:remove venv:purge
    frozen: sync
    install: install
    edit: add remove update
    lock: lock
  flags:
    valued: >
      -G --group --with --without -k --skip --venv -S --strategy -C --config-setting --override --python --platform --implementation
      --exclude-newer
    switches: -n --non-interactive -I --ignore-python -d --dev
    folder: -p --project
    spec: -e --editable
    lock-only: --no-sync --dry-run
    installing: -n --non-interactive --no-editable --no-self --no-isolation --venv -C --config-setting -x --fail-fast -G --group
    refused: -g --global -L --lockfile --frozen-lockfile --no-lock --plugins --config -c
  refused-settings: (?m)^\s*(plugins\s*=|no-binary\s*=|use_uv\s*=\s*true|format\s*=\s*["']pylock|type\s*=\s*["']find_links)
  refused-variables: PDM_PROJECT PDM_LOCKFILE PDM_LOCK_FORMAT PDM_NO_LOCK PDM_FROZEN_LOCKFILE PDM_NO_BINARY
  frozen-when: never
  # Its lockfile holds a hash of the indexes' addresses, so like Poetry it goes through no gate, and may build no sdist.
  rehearse:
    args: --no-sync
    env: {PDM_ONLY_BINARY: ":all:", PDM_USE_UV: "false", PDM_SKIP_HOOKS: ":all", PDM_CHECK_UPDATE: "false"}
  seal-install: {env: {PDM_ONLY_BINARY: ":all:", PDM_USE_UV: "false"}}
  hint: under guard, PDM builds no sdist. If it needed to, install that package with uv or pip; once it is locked, --allow-incomplete lets PDM build it
  lock: lock --update-reuse
  install: sync
  repeated: remove
  registry-variable: PDM_PYPI_URL
  seeded: pip setuptools wheel
