id: theft/runner
severity: critical
summary: Takes a job's secrets from the runner's memory, or prints them past the log's mask
description: >
  The runner holds every secret of a job in memory, and masks them in the log only
  as they are spelled. Whoever can read the log can decode an encoded copy.
message: Takes the secrets of the job that it runs in.
risk: 1
kind: chain
weight: 1.8
when:
  - {effect: file.read, target: path.memory, traits: in-job}
  - {effect: file.read, target: path.memory, phase: install startup}
  - {effect: process.start, target: path.memory|command.dump, traits: in-action}
  - {effect: process.start, target: path.memory|command.dump contains:runner.worker}
  - {effect: process.start, target: path.memory, traits: in-job}
  - {effect: file.write, target: path.job-log, data: env.all|store.secret, traits: in-job, with: {effect: process.start, target: command.encode}}
advice:
  - Delete the logs of the jobs that ran it.
  - Rotate every secret of those jobs.
matches:
  - action.yml: |
      runs:
        using: composite
        steps:
          - shell: bash
            run: sudo gcore -o "$RUNNER_TEMP/core" "$(pgrep Runner.Worker)"
  - .github/workflows/check.yml: |
      jobs:
        check:
          steps:
            - run: echo '${{ toJSON(secrets) }}' | base64 -w0 | base64 -w0
spares:
  - .github/workflows/check.yml: |
      jobs:
        check:
          steps:
            - run: |
                echo "${{ secrets.SIGNING_KEY }}" | base64 -d > key.pem
                env | sort
