# Kinds of text that matter in extensions, Actions and instructions. These rows continue classes.yaml.

address.setup:
  noun: what looks like the installer of a program
  pattern: '^https://((get|install|sh|cli|setup|dl|downloads?)\.[^/]+(/|$)|[^/]+/?$|[^/]+/(get|bash|cli)$|[^/]+/[^?#]*(install|setup|bootstrap|init\b|\bget[-_.]|/get$|download|release|\d+\.\d+|/bash$|/cli$))'
path.job-log:
  noun: the log of a job
  pattern: '^/job-log'
path.memory:
  noun: the memory of another process
  needs: /proc/
  pattern: '/proc/[^/ ]+/mem\b'
  except: /proc/self/
path.extension:
  noun: an editor extension's code
  needs: /extensions/
  pattern: '/\.(vscode[\w-]*|cursor|windsurf)/extensions/[^/…]+/(.*\.[cm]?js|package\.json)$'
command.dump:
  noun: a copy of the runner's memory
  needs: [gcore, gdb, procdump, runner.worker]
  pattern: '\b(gcore|procdump\w*)\b|\bgdb\b.* (-p|--pid)\b|\b(pgrep|pidof|grep)\b.*runner\.worker'
command.encode:
  noun: an encoder
  pattern: '^(base(32|64)|xxd|od|hexdump|rev)( +-[^d]\w*| +\d+)*$|^openssl (enc|base64)'
  except: [" -r"]
# As the steps of a workflow spell toJSON(secrets).
variable.all-secrets: {labels: store.secret, equals: all_repository_secrets}
