
# Where a server's request comes in, and what makes its data safe or dangerous.
# These rows continue library.yaml.

# A request is known by the name that holds it and the part that is read.
<incoming>.{req,request}.{args,form,values,files,cookies,json,get_json,get_data,data,body,query,params,query_params,path_params,match_info,path_info,GET,POST,FILES,COOKIES}: {}
<incoming>.self.{get_argument,get_query_argument,get_body_argument,rfile}: {}
werkzeug.utils.{secure_filename,safe_join} werkzeug.security.safe_join: {model: unknown, hides: request}
yaml.{load,load_all,unsafe_load,unsafe_load_all} jsonpickle.{decode,loads}: {model: revive}
yaml.{SafeLoader,CSafeLoader,BaseLoader,CBaseLoader,FullLoader,CFullLoader}: {hides: request}
