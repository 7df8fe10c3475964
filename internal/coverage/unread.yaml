# Languages that have no front end: the extensions of their files, and patterns
# for the file that marks a package of theirs. All are in lower case.
c: {extensions: [.c, .h]}
c++: {extensions: [.cc, .cpp, .cxx, .hh, .hpp, .hxx, .cu]}
c#: {extensions: [.cs], manifests: ["*.csproj", "*.nuspec"]}
cython: {extensions: [.pyx, .pxd, .pxi]}
dart: {extensions: [.dart], manifests: [pubspec.yaml]}
elixir: {extensions: [.ex, .exs], manifests: [mix.exs]}
fortran: {extensions: [.f, .f90, .f95]}
go: {extensions: [.go], manifests: [go.mod]}
haskell: {extensions: [.hs], manifests: ["*.cabal"]}
java: {extensions: [.java, .kt, .scala, .groovy], manifests: [pom.xml, build.gradle, build.gradle.kts]}
jvm: {extensions: [.class], manifests: [manifest.mf]}
lua: {extensions: [.lua], manifests: ["*.rockspec"]}
objective-c: {extensions: [.m, .mm]}
perl: {extensions: [.pl, .pm], manifests: [makefile.pl, build.pl]}
php: {extensions: [.php], manifests: [composer.json]}
r: {extensions: [.r]}
ruby: {extensions: [.rb], manifests: ["*.gemspec", metadata.gz]}
rust: {extensions: [.rs], manifests: [cargo.toml]}
swift: {extensions: [.swift], manifests: [package.swift]}
vbscript: {extensions: [.vbs]}
zig: {extensions: [.zig], manifests: [build.zig]}
