# The .NET types that PowerShell commands use, in lower case and without "system.".
builtins.__pipe__: {model: pipe, returns: <pipe>}
<pipe>: {}

net.webclient: {returns: <web>}
<web>.{downloadstring,downloaddata,openread,uploadstring,uploaddata,uploadvalues}: {effect: net.send, target: 0}
<web>.downloadfile: {effect: net.send, target: 0, saves: 1, data: 2}
<web>.uploadfile: {effect: net.send, target: 0, reads: last}
net.sockets.tcpclient: {effect: net.connect, target: all, labels: socket}
convert.frombase64string: {codec: base64, target: 0}
text.encoding.{utf8,ascii,default}.getstring: {model: decode}
text.encoding.unicode.getstring: {codec: utf-16le, target: 0}
cast.char: {model: character}
io.file.{writeallbytes,writealltext}: {effect: file.write, target: 0, data: 1}
io.file.{readallbytes,readalltext}: {effect: file.read, target: 0}
io.path.gettemppath: {shown: $TEMP}
io.path.combine: {model: join-path}
diagnostics.process.start <shell>.{run,exec,shellexecute}: {effect: process.start, target: 0}
wscript.shell shell.application: {returns: <shell>}
reflection.assembly.load: {effect: native.load, data: 0, traits: in-memory}
scriptblock.create: {model: first}
