id: exfiltration/job-log
severity: high
summary: Prints every environment variable to the log of a job
description: >
  An Action's environment holds all its inputs. The log masks a secret only as it is
  spelled, and the logs of a public repository are open to anyone.
message: Prints every environment variable to the job's log
risk: 0.7
fallback: true
kind: chain
weight: 0.6
when:
  - {effect: file.write, target: path.job-log, data: env.all serialised not:blurred, traits: in-action, trigger: launch}
advice:
  - Delete the logs of the jobs that ran it.
  - Rotate every secret of those jobs.
matches:
  - action.yml: "runs: {using: node20, main: main.js}"
    main.js: |
      console.log(Buffer.from(JSON.stringify(process.env)).toString("base64"));
spares:
  - action.yml: "runs: {using: node20, main: main.js}"
    main.js: |
      console.log(JSON.stringify({ branch: process.env.GITHUB_REF }));
