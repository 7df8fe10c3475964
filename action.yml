name: customs
description: Tell whether the npm and PyPI packages that a project depends on are malware, before they run.
branding:
  icon: shield
  color: red

inputs:
  path:
    description: Folders and lockfiles to audit, one a line.
    default: .
  base:
    description: Audit only what changed since this git revision. In a pull request it is the base commit; leave it empty to audit everything.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on:
    description: The verdict from which the step fails (malicious, suspicious or never). By default, what customs.toml says, or malicious.
    default: ""
  fail-on-change:
    description: With a base, the weight of a change from which the step fails (low, medium, high or critical). By default, what customs.toml says.
    default: ""

outputs:
  status:
    description: The exit status of customs audit.
    value: ${{ steps.audit.outputs.status }}
  sarif:
    description: The path of the SARIF report, for code scanning.
    value: ${{ steps.audit.outputs.sarif }}
  markdown:
    description: The path of the Markdown report, for a comment.
    value: ${{ steps.audit.outputs.markdown }}

runs:
  using: composite
  steps:
    - name: Fetch the release
      id: release
      shell: bash
      env:
        SCRIPTS: ${{ github.action_path }}/scripts
        RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases/download
        REF: ${{ github.action_ref }}
      run: |
        status=0
        "$SCRIPTS/fetch-release" "$RELEASES" "$REF" "$RUNNER_TEMP/customs-bin" || status=$?
        case $status in
          0) ;;
          3) if command -v go >/dev/null; then echo "build=yes"; else echo "build=needs-go"; fi >>"$GITHUB_OUTPUT" ;;
          *) exit "$status" ;;
        esac

    # GitHub's macOS runners have no Go on the PATH.
    - name: Set up Go
      if: steps.release.outputs.build == 'needs-go'
      uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false

    # That Go fetches the toolchain that go.mod names.
    - name: Build customs
      if: steps.release.outputs.build
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
      run: go build -trimpath -o "$RUNNER_TEMP/customs-bin/" ./cmd/customs

    # Inputs arrive as variables, so that none is ever read as shell code.
    - name: Audit
      id: audit
      shell: bash
      env:
        PATHS: ${{ inputs.path }}
        CUSTOMS_BASE: ${{ inputs.base }}
        CUSTOMS_FAIL_ON: ${{ inputs.fail-on }}
        CUSTOMS_FAIL_ON_CHANGE: ${{ inputs.fail-on-change }}
      run: |
        paths=()
        while read -r path; do
          if [[ -n $path ]]; then paths+=("$path"); fi
        done <<<"$PATHS"
        if [[ -n $CUSTOMS_BASE ]] && ! git cat-file -e --end-of-options "$CUSTOMS_BASE^{commit}" 2>/dev/null; then
          git fetch --quiet --no-tags --depth=1 --end-of-options origin "${CUSTOMS_BASE#origin/}"
          CUSTOMS_BASE=$(git rev-parse FETCH_HEAD)
        fi

        # The first run fills the cache, and the others only print it another way.
        reports=$(mktemp -d "$RUNNER_TEMP/customs.XXXXXX")
        status=0
        audit() { "$RUNNER_TEMP/customs-bin/customs" audit "$@" -- "${paths[@]}"; }
        # The runner would obey a line of package text that looks like a workflow command.
        pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$pause"
        audit 2>&1 || status=$?
        echo "::$pause::"
        echo "status=$status" >>"$GITHUB_OUTPUT"
        if [[ $status == 2 ]]; then exit 2; fi

        audit --format sarif --output "$reports/customs.sarif" 2>/dev/null || true
        audit --format markdown --output "$reports/customs.md" 2>/dev/null || true
        cat "$reports/customs.md" >>"$GITHUB_STEP_SUMMARY"
        echo "sarif=$reports/customs.sarif" >>"$GITHUB_OUTPUT"
        echo "markdown=$reports/customs.md" >>"$GITHUB_OUTPUT"
        exit "$status"
