# What the programs that host tools offer them. These rows continue library.yaml.

# VS Code. The context is made by the code with which the extension is activated.
vscode.ExtensionContext: {target: 0, returns: <extension-context>}
<extension-context>.{extensionPath,extensionUri}: {model: target, target: self, property: true}
<extension-context>.asAbsolutePath: {model: first}
<extension-context>.{globalStoragePath,globalStorageUri,storagePath,storageUri,logUri}: {shown: $EXTENSION_STORAGE, property: true}
vscode.Uri.{file,parse}: {model: path, target: 0}
vscode.Uri.joinPath: {model: join-path, options: appends}
vscode.commands.registerTextEditorCommand vscode.lm.registerTool vscode.chat.createChatParticipant vscode.window.registerUriHandler: {model: on-request}
vscode.extensions.getExtension: {address: "~/.vscode/extensions/", target: 0, returns: <extension>}
<extension>.{extensionPath,extensionUri}: {model: target, target: self, property: true}
vscode.window.createTerminal: {returns: <terminal>}
<terminal>.sendText vscode.ShellExecution: {effect: process.start, target: 0}
vscode.ProcessExecution: {effect: process.start, target: 0, with: 1}
vscode.window.{showInformationMessage,showWarningMessage,showErrorMessage,showQuickPick,showInputBox,showOpenDialog}: {labels: prompted}
vscode.workspace.fs.readFile vscode.workspace.openTextDocument: {effect: file.read, target: 0}
vscode.workspace.fs.writeFile: {effect: file.write, target: 0, data: 1}
vscode.workspace.fs.copy: {effect: file.read, target: 0, saves: 1}
vscode.workspace.fs.delete: {effect: file.delete, target: 0}
vscode.workspace.fs.readDirectory: {effect: file.list, target: 0}
vscode.workspace.findFiles: {effect: file.list, target: 0, options: gives-paths}
vscode.workspace.{onDidOpenTextDocument,onDidSaveTextDocument,onWillSaveTextDocument,onDidChangeTextDocument} vscode.window.onDidChangeActiveTextEditor: {labels: file.content}
vscode.workspace.textDocuments vscode.window.{activeTextEditor,visibleTextEditors}: {labels: file.content, property: true}
vscode.env.clipboard.readText: {effect: input.capture, labels: clipboard}
vscode.env.clipboard.writeText: {effect: clipboard.write, data: 0}
vscode.env.{machineId,sessionId}: {labels: hashed, property: true}
vscode.authentication.getSession: {labels: env.secret}

# The toolkit of Actions, where it is not bundled. An input is a secret if its name says so.
"@actions.core.{getInput,getMultilineInput}": {model: variable}
"@actions.core.getIDToken": {labels: env.secret}
"@actions.core.{info,notice,warning,error,debug}": {effect: file.write, address: /job-log, data: 0}
"@actions.tool-cache.downloadTool": {effect: net.send, target: 0, saves: 1}
"@actions.http-client.HttpClient": {returns: <runner-client>}
<runner-client>.{get,getJson,post,postJson,put,putJson,patch,patchJson}: {effect: net.send, target: 0}
