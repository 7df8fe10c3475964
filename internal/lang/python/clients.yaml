# What Python's network clients and third-party libraries do. These rows
# continue library.yaml, and either file may name the other's types.

# HTTP
requests.{get,post,put,patch,delete,head,options} <http>.{get,post,put,patch,delete,head,options}: {effect: net.send, target: 0 url}
requests.{request,stream} urllib3.request aiohttp.request httpcore.{request,stream} <http>.{request,stream,urlopen,putrequest,request_encode_body,request_encode_url}: {effect: net.send, target: 1 url, keeps: true}
requests.{Session,session,Client,AsyncClient,AsyncSession} requests.sessions.Session urllib3.{PoolManager,ProxyManager} httpcore.{ConnectionPool,AsyncConnectionPool}: {target: base_url, returns: <http>}
aiohttp.ClientSession requests_toolbelt.sessions.BaseUrlSession: {target: 0 base_url, returns: <http>}
urllib3.{HTTPConnectionPool,HTTPSConnectionPool,connection_from_url}: {target: 0 host url, returns: <http>}
requests.Request requests.models.Request <http>.build_request: {target: 1 url, returns: <request>}
<request>.prepare: {model: receiver}
<http>.prepare_request: {model: first}
<http>.send: {effect: net.send, target: 0 request}
cloudscraper.create_scraper tls_client.Session requests_html.{HTMLSession,AsyncHTMLSession} requests_cache.CachedSession requests_futures.sessions.FuturesSession primp.Client: {returns: <http>}
httpx requests.api curl_cffi.requests niquests grequests treq asks: {same: requests}
http.client.{HTTPConnection,HTTPSConnection}: {target: 0 host, returns: <connection>}
<connection>: {like: <http>}
<connection>.{send,endheaders}: {effect: net.send, target: self}
<connection>.putheader: {keeps: true}
httplib six.moves.http_client: {same: http.client}
httplib2.Http mechanize.Browser tornado.httpclient.{HTTPClient,AsyncHTTPClient}: {returns: <opener>}
urllib.request.urlopen urllib.urlopen mechanize.urlopen <opener>.{open,request,fetch}: {effect: net.send, target: 0 url uri request}
urllib.request.urlretrieve urllib.urlretrieve <opener>.retrieve: {model: retrieve, effect: net.send, target: 0 url, saves: 1 filename, data: 3 data}
ctypes.windll.urlmon.{URLDownloadToFileW,URLDownloadToFileA}: {effect: net.send, target: 1, saves: 2, data: 3}
urllib.parse.{urlunparse,urlunsplit}: {model: join-url}
logging.handlers.{HTTPHandler,SocketHandler,DatagramHandler}: {effect: net.connect, target: 0 host}
urllib.request.Request tornado.httpclient.HTTPRequest: {target: 0 url, returns: <request>}
<request>.{add_header,add_data}: {keeps: true}
urllib.request.{build_opener,URLopener,FancyURLopener} urllib.{URLopener,FancyURLopener}: {returns: <opener>}
urllib.request.ProxyHandler <http>.update: {model: proxy-setting}
<http>.proxies: {model: receiver, property: true}
urllib2: {same: urllib.request}
six.moves.urllib: {same: urllib}
urllib.parse.urljoin urlparse.urljoin: {model: join-path}
wget.download gdown.download: {model: download, effect: net.send, target: 0 url, saves: out output 1, data: 3, options: saves-by-name}
webbrowser.{open,open_new,open_new_tab}: {effect: net.connect, target: 0 url, traits: browser}

# Sockets, DNS, mail and chat
socket.socket socks.socksocket websocket.WebSocket socketio.{Client,AsyncClient,SimpleClient} <zmq>.socket: {returns: <socket>}
zmq.Context zmq.Context.instance zmq.asyncio.Context: {returns: <zmq>}
websockets.connect websockets.{client,sync.client,asyncio.client,legacy.client}.connect <http>.ws_connect tornado.websocket.websocket_connect: {effect: net.connect, target: 0 uri url, labels: socket, returns: <socket>}
trio.open_tcp_stream anyio.connect_tcp pwn.remote multiprocessing.connection.Client: {effect: net.connect, target: 0 host address, labels: socket, returns: <socket>}
<socket>: {options: comes-in-pairs}
<socket>.accept: {model: receiver}
socket.create_connection websocket.{create_connection,WebSocketApp} asyncio.open_connection telnetlib.Telnet: {effect: net.connect, target: 0 address url host, labels: socket, returns: <socket>}
ssl.wrap_socket <any>.wrap_socket: {model: first}
<socket>.{connect,connect_ex}: {effect: net.connect, target: 0, labels: socket, keeps: true}
<socket>.bind: {effect: net.listen, target: 0, labels: network socket, keeps: true}
<socket>.{send,sendall,write,sendfile,sendmsg,sendline,emit,write_message} <socket>.send_{all,str,string,text,bytes,binary,json,pyobj,multipart}: {effect: net.send, target: self}
<socket>.sendto: {effect: net.send, target: last}
<socket>.makefile: {model: receiver}
requests.Session.{request,send} requests.sessions.Session.{request,send}: {hookable: true}
socket.{gethostbyname,gethostbyname_ex,getaddrinfo}: {effect: net.send, target: 0, traits: dns}
dns.resolver.{query,resolve} <resolver>.{query,resolve}: {effect: net.send, target: 0, traits: dns, labels: network}
dns.resolver.Resolver: {returns: <resolver>}
smtplib.{SMTP,SMTP_SSL,LMTP} aiosmtplib.SMTP imaplib.{IMAP4,IMAP4_SSL} ftplib.{FTP,FTP_TLS}: {effect: net.connect, target: 0 host hostname, returns: <mailer>}
<mailer>.connect: {effect: net.connect, target: 0 host, keeps: true}
<mailer>.login: {effect: net.connect, target: self, data: 1 password passwd, traits: logs-in}
<mailer>.{sendmail,send_message,storbinary,storlines,append}: {effect: net.send, target: self, traits: mail}
<mailer>.{retrbinary,retrlines}: {effect: net.send, target: self}
aiosmtplib.send: {effect: net.send, target: hostname, traits: mail}
yagmail.SMTP: {returns: <yagmail>}
<yagmail>.send: {effect: net.send, target: 0 to, reads: attachments 3, traits: mail}
discord_webhook.DiscordWebhook dhooks.Webhook discordwebhook.Discord discord.{Webhook,SyncWebhook}.from_url slack_sdk.WebhookClient slack_sdk.webhook.WebhookClient pymsteams.connectorcard: {target: 0 url, returns: <chat>}
telebot.TeleBot telegram.Bot aiogram.Bot telepot.Bot: {address: "https://api.telegram.org/bot", target: 0 token, returns: <chat>}
discord.File dhooks.File: {effect: file.read, target: 0 fp}
<chat>.{add_file,add_embed,set_content,text}: {keeps: true}
<chat>.{execute,send,post,send_message,send_document,send_photo,send_dict,send_video,send_audio,sendMessage,sendDocument,sendPhoto,chat_postMessage,files_upload,files_upload_v2}: {effect: net.send, target: self}
<chat>.{polling,infinity_polling,message_loop}: {effect: net.connect, target: self, traits: takes-orders}
discord.{Client,Bot} discord.ext.commands.Bot: {returns: <bot>}
<bot>.{run,start}: {effect: net.connect, address: "https://discord.com/api/gateway?token=", target: 0 token, traits: takes-orders}

# Other ways out
httpimport.{remote_repo,add_remote_repo}: {effect: net.send, target: any-url, traits: runs-response}
<any>.{create_file,create_gist}: {model: if-connected, effect: net.send}
github.Github: {model: hosted, effect: net.connect, address: "https://api.github.com/?token=", target: 0 login_or_token, hides: env.secret argument.key}
mega.Mega: {address: "https://mega.nz/", target: account, returns: <mega>}
<mega>.{login,login_anonymous}: {model: receiver}
<mega>.upload: {effect: net.send, target: self, reads: 0}
sentry_sdk.capture_message: {effect: net.send, target: dsn}
<any>.{post,request,urlopen}: {model: if-addressed, effect: net.send, target: any-url url}
pycurl.Curl: {returns: <curl>}
<curl>.setopt: {target: any-url, keeps: true}
<curl>.{perform,perform_rb,perform_rs}: {effect: net.send, target: self}

# SSH and SFTP
paramiko.SSHClient paramiko.client.SSHClient: {returns: <ssh>}
paramiko.Transport fabric.Connection pysftp.Connection asyncssh.connect ftputil.FTPHost: {effect: net.connect, target: 0 host sock, returns: <ssh>}
paramiko.SFTPClient.from_transport scp.SCPClient: {model: first}
<ssh>.connect: {effect: net.connect, target: 0 hostname, keeps: true}
<ssh>.{open_sftp,open_sftp_client,start_sftp_client,get_transport,open,file}: {model: receiver}
<ssh>.{put,upload}: {effect: net.send, target: self, data: 1, reads: 0 localpath local}
<ssh>.{get,download}: {effect: net.send, target: self, saves: 1 localpath local}
<ssh>.{putfo,write,exec_command,run}: {effect: net.send, target: self, data: 0 command}

# Remote calls. Any name on a proxy is a method of the server.
xmlrpc.client.{ServerProxy,Server} xmlrpclib.{ServerProxy,Server} jsonrpclib.{Server,ServerProxy} zeep.Client suds.client.Client rpyc.connect Pyro5.api.Proxy: {target: 0 uri wsdl host, returns: <proxy>}
grpc.{insecure_channel,secure_channel} grpc.aio.{insecure_channel,secure_channel}: {target: 0 target, returns: <channel>}
<channel>.{unary_unary,unary_stream,stream_unary,stream_stream}: {returns: <proxy>}
<proxy>.*: {model: receiver, property: true}
<proxy>.__call__: {effect: net.send, target: self}

# Databases and brokers. A password that opens one is not what is sent to it.
redis.{Redis,StrictRedis,from_url} redis.{Redis,StrictRedis}.from_url redis.asyncio.{Redis,from_url} pymemcache.client.base.Client: {target: 0 host url, returns: <store>, hides: env.secret argument.key}
psycopg2.connect psycopg.connect asyncpg.connect pymysql.connect MySQLdb.connect mysql.connector.connect sqlalchemy.create_engine: {target: host 0 dsn conninfo url, returns: <store>, hides: env.secret argument.key}
elasticsearch.Elasticsearch kafka.KafkaProducer nats.connect pika.{BlockingConnection,ConnectionParameters,URLParameters}: {target: 0 host hosts bootstrap_servers servers, returns: <store>, hides: env.secret argument.key}
paho.mqtt.client.Client: {returns: <broker>}
<broker>: {like: <store>}
<broker>.{connect,connect_async}: {effect: net.connect, target: 0 host, keeps: true}
<store>.{cursor,pipeline,channel,connect,begin}: {model: receiver}
<store>.{set,setex,mset,hset,hmset,lpush,rpush,sadd,xadd,publish,basic_publish,send,execute,executemany,index}: {effect: net.send, target: self}
paho.mqtt.publish.{single,multiple}: {effect: net.send, target: hostname}
pymongo.MongoClient pymongo.mongo_client.MongoClient motor.motor_asyncio.AsyncIOMotorClient: {target: 0 host, returns: <documents>, hides: env.secret argument.key}
<documents>.*: {model: receiver, property: true}
<documents>.{[],__call__}: {model: receiver}
<documents>.{insert,insert_one,insert_many,update_one,update_many,replace_one,bulk_write}: {effect: net.send, target: self}

# Storage and accounts at shared services
boto3.{client,resource} <aws-session>.{client,resource}: {target: endpoint_url, returns: <s3>, hides: env.secret argument.key}
<s3>.{put_object,get_object,send_message}: {model: hosted, effect: net.send, address: "https://s3.amazonaws.com/", target: Bucket QueueUrl}
<s3>.upload_file: {model: hosted, effect: net.send, address: "https://s3.amazonaws.com/", target: 1 Bucket, reads: 0 Filename}
<s3>.upload_fileobj: {model: hosted, effect: net.send, address: "https://s3.amazonaws.com/", target: 1 Bucket}
<s3>.download_file: {model: hosted, effect: net.send, address: "https://s3.amazonaws.com/", target: 0 Bucket, saves: 2 Filename}
<s3>.{Bucket,Object}: {model: hosted, address: "https://s3.amazonaws.com/", target: 0 name bucket_name, returns: <bucket>}
google.cloud.storage.Client google.cloud.storage.Client.{from_service_account_info,from_service_account_json}: {returns: <gcs>, hides: env.secret argument.key file}
<gcs>.{bucket,get_bucket}: {model: hosted, address: "https://storage.googleapis.com/", target: 0 bucket_name, returns: <bucket>}
azure.storage.blob.{BlobServiceClient,ContainerClient,BlobClient} azure.storage.blob.BlobClient.from_blob_url minio.Minio: {target: 0 account_url blob_url endpoint, returns: <bucket>, hides: env.secret argument.key}
dropbox.Dropbox: {model: hosted, address: "https://content.dropboxapi.com/2/files?token=", target: 0 oauth2_access_token, returns: <bucket>, hides: env.secret argument.key}
<bucket>.{blob,Object,get_blob_client,get_container_client}: {model: receiver}
<bucket>.{put,put_object,upload_fileobj,upload_from_string,upload_from_file,upload_blob,files_upload,download_as_bytes,download_as_text,download_blob,get_object}: {effect: net.send, target: self}
<bucket>.{upload_file,upload_from_filename}: {effect: net.send, target: self, reads: 0 Filename filename}
<bucket>.fput_object: {effect: net.send, target: self, reads: 2 file_path}
<bucket>.download_to_filename: {effect: net.send, target: self, saves: 0 filename}
<bucket>.fget_object: {effect: net.send, target: self, saves: 2 file_path}
slack_sdk.WebClient slack.WebClient: {model: hosted, address: "https://slack.com/api/?token=", target: 0 token, returns: <chat>, hides: env.secret argument.key}
sendgrid.SendGridAPIClient: {model: hosted, address: "https://api.sendgrid.com/v3/mail/send?key=", target: 0 api_key, returns: <chat>, hides: env.secret argument.key}

# Archives and processes
git.Repo.clone_from: {model: clone, target: 0 url, saves: 1 to_path}
pyminizip.compress: {reads: 0, saves: 2}
patoolib.create_archive: {reads: 1 filenames, saves: 0 archive, options: walks}
patoolib.extract_archive: {model: extract, reads: 0 archive, target: outdir}
invoke.{run,sudo} delegator.run trio.run_process anyio.{run_process,open_process} ptyprocess.PtyProcess.spawn pexpect.popen_spawn.PopenSpawn: {effect: process.start, target: 0 command}
pip.main pip._internal.main pip._internal.cli.main.main: {effect: process.start, text: pip, target: 0}
wmi.WMI: {returns: <wmi>}
<wmi>.Win32_Process: {model: receiver, property: true}
<wmi>.Create: {effect: process.start, target: CommandLine 0}
psutil.Popen gevent.subprocess.Popen: {effect: process.start, target: 0 args, returns: <process>}
win32com.client.Dispatch comtypes.client.CreateObject: {returns: <automation>}
<automation>.{Run,run,Exec}: {effect: process.start, target: 0}
<automation>.ShellExecute: {effect: process.start, target: 0, with: 1}
<automation>.{CreateShortCut,CreateShortcut} winshell.{shortcut,CreateShortcut}: {effect: file.write, target: 0 Path}

# Wallets, whose callers hand them keys
solders.keypair.Keypair.{from_seed,from_bytes,from_base58_string,from_json} eth_account.Account.{from_key,from_mnemonic}: {effect: wallet.open, data: 0, returns: <wallet>, hookable: true}
