# Groups of entry points that a program loads whenever it starts, without being told to.
# With a prefix, only the functions so named are hooks.
plugins:
  pytest11: {program: pytest, prefix: pytest_}
  tox: {program: tox, prefix: tox_}
  hatch: {program: Hatch, prefix: hatch_register_}
  conda: {program: conda, prefix: conda_}
  setuptools.finalize_distribution_options: {program: setuptools}
  setuptools.file_finders: {program: setuptools}
  distutils.setup_keywords: {program: setuptools}
  egg_info.writers: {program: setuptools}
  setuptools_scm.parse_scm: {program: setuptools-scm}
  setuptools_scm.parse_scm_fallback: {program: setuptools-scm}
  pdm: {program: PDM}
  pdm.plugin: {program: PDM}
  pdm.build.hook: {program: PDM's backend}
  poetry.plugin: {program: Poetry}
  poetry.application.plugin: {program: Poetry}
  flake8.extension: {program: flake8}
  hypothesis: {program: Hypothesis}
  pydantic: {program: pydantic}
  numba_extensions: {program: Numba}
  torch.backends: {program: PyTorch}
  jax_plugins: {program: JAX, prefix: initialize}
  vllm.general_plugins: {program: vLLM}

# The rest are keys under [tool] in pyproject.toml. A * stands for any key, or any item of a list.

# Functions that the build calls: "module:name", "module.name", or a table with a module.
calls:
  - pdm version getter
  - pdm version version_format
  - setuptools_scm version_scheme
  - setuptools_scm local_scheme
  - setuptools_scm version_cls
  - hatch version raw-options *
  - hatch version * method
  - hatch build hooks * build-function
  - hatch build targets * hooks * build-function
  - setuptools-git-versioning version_callback
  - setuptools-git-versioning branch_formatter
  - setuptools-git-versioning tag_formatter
  - versioningit * method
  - poetry-dynamic-versioning format-jinja-imports *

# Values that setuptools imports a module for, unless they are written out there.
attributes:
  - setuptools dynamic * attr

# Tables with a provider, which is a module whose hooks the build calls.
providers:
  - scikit-build metadata *

# Shell commands that the build runs.
commands:
  - hatch build hooks * commands *
  - hatch build hooks * * * commands *
  - hatch build targets * hooks * commands *
  - hatch build targets * hooks * * * commands *

# One command each, as a line or as a list of words.
lines:
  - hatch build hooks * command
  - hatch build targets * hooks * command
  - hatch version raw-options git_describe_command
  - setuptools_scm git_describe_command
  - setuptools_scm scm git describe_command

# The tool that a build starts if its backend, requirements or setup.py's imports have this word.
builders:
  mesonpy: meson
  scikit_build_core: cmake
  scikit_build: cmake
  skbuild: cmake
  py_build_cmake: cmake
  cmake_build_extension: cmake
  cmeel: cmake
  maturin: cargo
  setuptools_rust: cargo
