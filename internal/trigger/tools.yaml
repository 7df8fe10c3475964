# Programs that run code from files of the folder that they are started in.
#   programs: the names that they are started by
#   files:    patterns for the files that they look for, in lower case
#   options:  those that name another such file
#   parts:    patterns for further files, which count once a file that is read mentions them
#   reader:   what finds the commands in the files; without one they are modules, whose exports are called
- {programs: [make, gmake, mingw32-make], files: [makefile, gnumakefile], options: [-f, --file, --makefile], parts: ["*.mk", "*.mak", "*.inc", "makefile.*"], reader: make}
- {programs: [cmake, cmake-js], files: [cmakelists.txt], options: [-P], parts: [cmakelists.txt, "*.cmake"], reader: cmake}
- {programs: [meson], files: [meson.build], parts: [meson.build], reader: meson}
- {programs: [cargo, maturin, napi, neon, cargo-cp-artifact, wasm-pack], files: [cargo.toml], parts: [cargo.toml], reader: cargo}

- {programs: [gulp], files: ["gulpfile.*"], options: [-f, --gulpfile]}
- {programs: [grunt], files: ["gruntfile.*"], options: [--gruntfile]}
- {programs: [jake], files: ["jakefile.*"], options: [-f, --jakefile]}
- {programs: [webpack, webpack-cli], files: ["webpack.config.*"], options: [-c, --config]}
- {programs: [rollup], files: ["rollup.config.*"], options: [-c, --config]}
- {programs: [vite], files: ["vite.config.*"], options: [-c, --config]}
- {programs: [tsup], files: ["tsup.config.*"], options: [--config]}
- {programs: [babel], files: ["babel.config.*", ".babelrc.*"], options: [--config-file]}
- {programs: [postcss], files: ["postcss.config.*"]}
- {programs: [eslint], files: ["eslint.config.*", ".eslintrc.*"], options: [-c, --config]}
- {programs: [jest], files: ["jest.config.*"], options: [-c, --config]}
- {programs: [invoke, inv], files: [tasks.py]}
- {programs: [nox], files: [noxfile.py], options: [-f, --noxfile]}
- {programs: [doit], files: [dodo.py], options: [-f, --file]}
