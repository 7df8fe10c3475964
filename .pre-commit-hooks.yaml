- id: customs
  name: customs
  description: Judge the packages that a commit adds or updates.
  language: golang
  entry: customs audit --base HEAD
  pass_filenames: false
  files: &listings '(?i)(^|/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.ya?ml|(yarn|bun|uv|poetry|pdm|pipfile)\.lock|pipfile|(pyproject|pylock[^/]*)\.toml|[^/]*(requirements|constraints)[^/]*(/[^/]+)?\.(txt|in)|([^/]*\.)?(cdx|s?bom|spdx)\.json)$'

- id: customs-all
  name: customs (all dependencies)
  description: Judge every package that the project lists.
  language: golang
  entry: customs audit --skip-installed
  pass_filenames: false
  files: *listings
