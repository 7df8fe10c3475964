# What JavaScript's network clients and third-party libraries do. These rows
# continue library.yaml, and either file may name the other's types.

# HTTP
http.{request,get} http2.connect: {effect: net.send, target: 0, returns: <request>, hookable: true}
https follow-redirects.{http,https}: {same: http}
<request>.{write,end,send,query,attach,field,request}: {effect: net.send, target: self, returns: <request>}
<request>.{setHeader,setRequestHeader,set}: {keeps: true, returns: <request>}
https-proxy-agent https-proxy-agent.HttpsProxyAgent http-proxy-agent.HttpProxyAgent socks-proxy-agent.SocksProxyAgent proxy-agent.ProxyAgent undici.ProxyAgent: {model: proxy-setting}
form-data: {returns: <form>}
<form>.append: {model: absorb}
<form>.submit: {effect: net.send, target: 0}
globalThis.fetch: {effect: net.send, target: 0, hookable: true}
node-fetch cross-fetch isomorphic-fetch undici.{fetch,request,stream} globalThis.navigator.sendBeacon phin simple-get simple-get.{concat,get,post,put} urllib.{request,curl} make-fetch-happen: {effect: net.send, target: 0}
isomorphic-unfetch unfetch minipass-fetch node-fetch-native node-fetch-native.fetch cross-fetch.fetch ofetch.{ofetch,$fetch} gaxios.request @hapi.wreck.{get,post,put,patch} graphql-request.request: {effect: net.send, target: 0}
ky ky.{get,post,put,patch,delete,head}: {effect: net.send, target: 0}
globalThis.Request node-fetch.Request undici.Request: {target: 0, returns: <prepared>}
<prepared>.clone: {model: receiver}
axios axios.{get,post,put,patch,delete,head,options,request,postForm,putForm,patchForm} <http>.{get,post,put,patch,delete,head,options,request,postForm,putForm,patchForm,__call__}: {effect: net.send, target: 0}
got got.{get,post,put,patch,delete,head} needle.{get,post,put,patch,delete,head} globalThis.{$,jQuery}.{ajax,get,post,getJSON,getScript}: {effect: net.send, target: 0}
request request.{get,post,put,patch,del,delete,head} superagent.{get,post,put,patch,del,delete,head} unirest.{get,post,put,patch,delete} got.stream got.stream.{get,post,put,patch} <http>.stream: {effect: net.send, target: 0, returns: <request>}
request-promise request-promise-native postman-request: {same: request}
needle needle.request sync-request then-request @hapi.wreck.request: {effect: net.send, target: 1}
superagent unirest: {effect: net.send, target: 1 0, returns: <request>}
got.got: {same: got}
redaxios: {same: axios}
download: {effect: net.send, target: 0, saves: 1}
axios.{create,Axios} got.extend ky.{create,extend} ofetch.ofetch.create request.defaults undici.{Client,Pool} gaxios.Gaxios: {target: 0, returns: <http>}
<http>.{extend,create,defaults}: {target: prefixUrl baseURL baseUrl, returns: <http>}
wretch: {target: 0, returns: <endpoint>}
graphql-request.GraphQLClient jayson.{client,Client}.{http,https,tcp} xmlrpc.{createClient,createSecureClient}: {target: 0, returns: <endpoint>}
<endpoint>.{json,body,headers,query}: {keeps: true, returns: <endpoint>}
<endpoint>.{get,post,put,patch,request,rawRequest,methodCall}: {effect: net.send, target: self}
globalThis.XMLHttpRequest xmlhttprequest.XMLHttpRequest: {returns: <xhr>}
<xhr>: {like: <request>}
<xhr>.open: {effect: net.send, target: 1, keeps: true}
<xhr>.{set:onload,set:onreadystatechange} <socket>.{set:onmessage,set:onopen}: {labels: network}
globalThis.Image globalThis.document.createElement: {returns: <element>}
<element>.{set:src,set:href}: {effect: net.send, target: 0}
<any>.{post,request,ajax}: {model: if-addressed, effect: net.send, target: any-url url}
<any>.createOrUpdateFileContents: {effect: net.send, address: "https://api.github.com/repos/", target: owner}

# Sockets, DNS, mail and chat
net.Socket tls.TLSSocket dgram.createSocket zeromq.{Push,Request,Publisher,Dealer,socket}: {returns: <socket>}
net.{connect,createConnection} tls.connect: {effect: net.connect, target: host 1 0, labels: socket, returns: <socket>}
globalThis.WebSocket ws ws.WebSocket socket.io-client socket.io-client.{io,connect} undici.WebSocket isomorphic-ws websocket.w3cwebsocket sockjs-client reconnecting-websocket engine.io-client.Socket: {effect: net.connect, target: 0, labels: socket, returns: <socket>}
<socket>.connect: {effect: net.connect, target: host 1 0, labels: socket, keeps: true}
<socket>.{write,end,emit}: {effect: net.send, target: self}
<socket>.send: {effect: net.send, target: 4 2 self}
net.createServer: {effect: net.listen, labels: network socket}
http.createServer: {model: web-server, effect: net.listen}
<server>.listen: {effect: net.listen}
express koa fastify: {returns: <server>}
dns.{lookup,resolve,resolve4,resolve6,resolveAny,resolveCname} <resolver>.{resolve,resolve4}: {effect: net.send, target: 0, traits: dns}
dns.resolveTxt <resolver>.resolveTxt: {effect: net.send, target: 0, traits: dns, labels: network}
dns.promises: {same: dns}
dns.Resolver: {returns: <resolver>}
<resolver>.setServers: {target: 0, keeps: true}
nodemailer.createTransport emailjs.SMTPClient: {target: 0, returns: <chat>}
discord.js.WebhookClient discord-webhook-node.Webhook webhook-discord.Webhook @slack.webhook.IncomingWebhook: {target: 0, returns: <chat>}
node-telegram-bot-api telegraf.{Telegraf,Telegram} grammy.{Bot,Api}: {address: "https://api.telegram.org/bot", target: 0, returns: <chat>}
<chat>.{telegram,api,chat,files,emails}: {model: receiver, property: true}
<chat>.sendMail: {effect: net.send, target: self, traits: mail}
<chat>.{send,sendMessage,sendDocument,sendPhoto,sendVideo,sendAsync,postMessage,uploadV2,info}: {effect: net.send, target: self}
<chat>.sendFile: {effect: net.send, target: self, reads: 0}
raven.config @sentry.node.init: {effect: net.connect, target: dsn 0}

# FTP and SFTP
ftp promise-ftp basic-ftp.Client ssh2.Client ssh2-sftp-client node-ssh.NodeSSH: {returns: <ftp>}
jsftp: {effect: net.connect, target: 0, returns: <ftp>}
<ftp>.{connect,access}: {effect: net.connect, target: 0, keeps: true}
<ftp>.{put,append,fastPut,putFile,uploadFrom,appendFrom}: {effect: net.send, target: self, reads: 0}
<ftp>.{uploadDir,uploadFromDir,putDirectory}: {effect: net.send, target: self, reads: 0, options: walks}
<ftp>.{get,fastGet}: {effect: net.send, target: self, saves: 1}
<ftp>.{downloadTo,getFile}: {effect: net.send, target: self, saves: 0}
<ftp>.{exec,execCommand}: {effect: net.send, target: self}
<any>.fastPut: {model: if-connected, effect: net.send, reads: 0}

# Databases and brokers. A password that opens one is not what is sent to it.
redis.createClient ioredis ioredis.Redis pg.{Client,Pool} mongodb.MongoClient mongodb.MongoClient.connect: {target: any-url 0, returns: <store>, hides: env.secret argument.key}
mysql.{createConnection,createPool} mysql2.{createConnection,createPool} mysql2.promise.{createConnection,createPool} @supabase.supabase-js.createClient: {target: 0, returns: <store>, hides: env.secret argument.key}
elasticsearch.Client @elastic.elasticsearch.Client: {target: node host, returns: <store>, hides: env.secret argument.key}
mqtt.{connect,connectAsync} amqplib.connect amqplib.callback_api.connect: {effect: net.connect, target: 0, returns: <store>, hides: env.secret argument.key}
kafkajs.Kafka nats.connect: {target: brokers servers, returns: <store>, hides: env.secret argument.key}
<store>.{db,collection,from,multi,pipeline,producer,createChannel,getConnection}: {model: receiver}
<store>.connect: {returns: <store>}
<store>.{set,setEx,setex,hSet,hset,lPush,lpush,rPush,rpush,publish,publishAsync,sendToQueue,send,query,execute,index}: {effect: net.send, target: self}
<store>.{insert,upsert,insertOne,insertMany,updateOne,updateMany,replaceOne}: {effect: net.send, target: self}
<any>.sendToQueue: {model: if-connected, effect: net.send}

# Storage and accounts at shared services
aws-sdk.{S3,SQS} @aws-sdk.client-s3.{S3,S3Client} @aws-sdk.client-sqs.{SQS,SQSClient}: {target: endpoint, returns: <s3>, hides: env.secret argument.key}
<s3>.{putObject,getObject,upload,sendMessage}: {model: hosted, effect: net.send, address: "https://s3.amazonaws.com/", target: Bucket QueueUrl}
<s3>.send: {model: hosted, effect: net.send, address: "https://s3.amazonaws.com/", target: 0}
"@aws-sdk.client-s3.{PutObjectCommand,GetObjectCommand} @aws-sdk.client-sqs.SendMessageCommand": {target: Bucket QueueUrl, returns: <prepared>}
"@google-cloud.storage.Storage": {returns: <gcs>, hides: env.secret argument.key}
<gcs>.bucket: {model: hosted, address: "https://storage.googleapis.com/", target: 0, returns: <bucket>}
minio.Client @azure.storage-blob.{BlobServiceClient,ContainerClient,BlockBlobClient}: {target: 0, returns: <blob>, hides: env.secret argument.key}
dropbox.Dropbox: {model: hosted, address: "https://content.dropboxapi.com/2/files?token=", target: accessToken, returns: <blob>, hides: env.secret argument.key}
<blob>.{file,createWriteStream,getContainerClient,getBlockBlobClient}: {model: receiver}
<blob>.{save,write,end,upload,uploadData,uploadStream,putObject,filesUpload,download,downloadToBuffer,getObject}: {effect: net.send, target: self}
<blob>.uploadFile: {effect: net.send, target: self, reads: 0}
<blob>.fPutObject: {effect: net.send, target: self, reads: 2}
<bucket>.file: {returns: <blob>}
<bucket>.upload: {effect: net.send, target: self, reads: 0}
"@slack.web-api.WebClient": {model: hosted, address: "https://slack.com/api/?token=", target: 0, returns: <chat>, hides: env.secret argument.key}
resend.Resend: {model: hosted, address: "https://api.resend.com/emails?key=", target: 0, returns: <chat>, hides: env.secret argument.key}
"@sendgrid.mail.send": {effect: net.send, target: to, traits: mail}

# Archives and processes
archiver archiver.{create,ZipArchive,TarArchive} yazl.ZipFile: {returns: <packer>}
<packer>.{file,addFile}: {model: pack-into, reads: 0}
<packer>.{directory,glob}: {model: pack-into, reads: cwd 0, options: walks}
<packer>.{append,addBuffer,addReadStream}: {model: pack-into, data: 0}
<packer>.pipe: {model: pipe-archive}
<packer>.outputStream: {model: receiver, property: true}
jszip: {returns: <jszip>}
<jszip>.file: {keeps: true, returns: <jszip>}
<jszip>.folder: {model: receiver}
tar.{c,create}: {reads: 1, saves: file, options: walks}
tar-fs.pack: {reads: 0, options: walks}
zip-a-folder.{zip,tar} zip-lib.archiveFolder compressing.{zip,tar,tgz}.compressDir cross-zip.{zip,zipSync}: {reads: 0, saves: 1, options: walks}
zip-lib.extract compressing.{zip,tar,tgz}.uncompress cross-zip.{unzip,unzipSync}: {model: extract, reads: 0, target: 1}
tinyexec.{x,exec} nano-spawn @actions.exec.{exec,getExecOutput} @npmcli.promise-spawn @expo.spawn-async child-process-promise.{spawn,execFile} cross-spawn.spawn: {effect: process.start, target: 0, with: 1}
open opn opener: {effect: net.connect, target: 0, traits: browser}
child-process-promise.exec: {effect: process.start, target: 0}

# Wallets, whose callers hand them keys
"@solana.web3.js.Keypair.{fromSecretKey,fromSeed} ethers.Wallet.{fromPhrase,fromMnemonic}": {effect: wallet.open, data: 0, returns: <wallet>, hookable: true}
