
# Where a server's request comes in, and what makes its data safe or dangerous.
# These rows continue library.yaml.

# A request is known by the name that holds it and the part that is read.
<incoming>.{req,request}.{url,originalUrl,path,pathname,query,params,param,body,payload,files,cookies,headers}: {}
<incoming>.ctx.{url,originalUrl,path,query,querystring,params}: {}
sanitize-filename filenamify shell-escape shell-quote.quote shescape.{quote,quoteAll,escape}: {model: unknown, hides: request}
node-serialize.unserialize serialize-to-js.deserialize funcster.deepDeserialize cryo.parse: {model: revive}
