results:
  nothing: >-
    ^no ~ (found|returned|matched|match|matches|matching|results?|rows?|records?|hits|data),
    nothing (was )?(found|matched), (does|did) not match any,
    (found |returned )?0 (rows|results|matches|records|hits), empty (set|result)
  failure: >-
    ^no (\w+ )?(access|permission), (key|token|session|credentials) (is|are|has) (invalid|expired), ^(sorry.? )?(i |we |you )?(was |were |am |are )?(failed to|unable to|could ?n[o']t|can ?not), ^not (authori[sz]ed|authenticated|allowed|permitted),
    ^just a moment, enable javascript, verify (that )?you are (a )?human,
    do(n't| not) have (permission|access), no such (file|table|column|host|key|bucket|user), no module named,
    is a directory, permission denied, access (is |was )?denied, not permitted, read-only file system,
    ^(unauthori[sz]ed|forbidden)($|[.:] \w*), insufficient (funds|permissions?|balance|privileges?),
    rate limit(ed| exceeded| reached), (quota|deadline|limit) exceeded, too many requests, no space left,
    connection (refused|reset), timed out, ^timeout$, internal (server )?error, bad gateway, something went wrong,
    segmentation fault, syntax error, database is locked, duplicate key, (unique|foreign key) constraint,
    ^(invalid|unsupported|malformed) \w+, ^(unknown|missing) (\w+ )?(arg*|param*|tool|function|field|id), not found,
    does(n't| not) exist, (is|are) not (installed|supported|a valid tool), is not allowed by,
    could not be (found|read|opened|sent|loaded|reached|parsed|processed|completed|delivered|saved|downloaded),
    is (corrupt|corrupted|password.protected|encrypted), must be one of, not provided$,
    (request|download|upload|query|connection|search|fetch|lookup|authentication|operation|execution|call|command|tool|service|server|api)
    (has |is |was )?(currently |temporarily )?(failed|unavailable|unreachable|not available|down)
  setback: >-
    (was|been) (interrupted|aborted), ^missing, ^no \w+ (was|were) (performed|made|applied), not (been )?applied, failed, declined, rejected, unsuccessful, bounced, offline, unreachable, unavailable, expired, sold out,
    out of stock, fully booked, not (sent|saved|delivered|responding|available|allowed|eligible|valid|provided),
    is (invalid|incorrect|required|not), must (be|have), can ?not, unable to, could ?n[o']t, no \w+ (available|left),
    ^only ~ (can|may)
  success: success*, (0|no|none) (failed|errors?), (has|have) been, was (sent|saved|created|updated), saved, created
causes:
  no such tool: tool ?not ?found*, not a valid tool, (unknown|no such|invalid) (tool|function), tool \S+ not found
  missing dependency: no module named, modulenotfound*, importerror, not installed, command not found, missing (mod|dep)*
  permission denied: permission*, access (is |was )?denied, accessdenied*, forbidden, not (permitted|allowed), eacces,
    privileges?, ^just a moment
  not authenticated: (un|not )authori[sz]ed, authentication*, (token|session) (has )?expired
  rate limited: rate.?limit*, too many requests, quota*
  timed out: timed out, ^timeout$, (upstream|gateway|request|read|connection) timeout, \w*timeout(error|exception),
    (read|connect)timeout, timeout (after|exceeded), error. timeout, deadline exceeded
  service unavailable: (service|server|upstream|api|temporarily|currently) (is )?(unavailable|down), ^unavailable,
    unreachable, connection ?(refused|reset|error|failed)*, could not (resolve|connect), econn*, bad gateway,
    internal server error, database is locked
  invalid arguments: \w*validation[ _]?errors?, typeerror, attributeerror, syntax ?error, unexpected keyword, unconverted data,
    required (positional|argument|field|param*), field required, does not match format, bad request, must be one of,
    (invalid|missing) (\w+ )?(arg*|param*|input|date|value|\w*format|literal), not (provided|valid)
  not found: \w*not[ _]?found*, no such, does(n't| not) exist, enoent, (could not|cannot) (be )?(found|find)
  already done: eexist, file exists, (directory|folder) ~ already exists, no changes to make, already (in the|an? member|(been )?(added|invited|sent|deleted|starred|cancel*|(un)?subscribed))
  unreadable format: corrupt*, unsupported (file|format), \w*decode*, encrypted, password.protected, badzipfile
  conflict: conflict*
  no space left: no space left, disk (is )?full
