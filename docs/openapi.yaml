openapi: 3.1.0
info:
  title: indexpacer
  version: "1"
  description: |
    Ask for Azure AI Search indexers to be run, see why they wait, and steer them.
    Lengths of time are in seconds, except in the policy. Answers may gain fields.
    Names, ids and messages come from outside: treat them as plain text.
servers:
  - url: https://{app}.azurewebsites.net
    variables:
      app: {default: contoso-pacer}
  - url: http://127.0.0.1:7071
    description: indexpacer local, which needs no key
security:
  - apiKey: []
paths:
  /api/requests:
    post:
      operationId: sendRequests
      summary: Record a message of up to 256 KB. One bad item refuses the whole.
      parameters:
        - $ref: "#/components/parameters/service"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "schemas/message.schema.json"}}
          text/plain: {schema: {type: string, description: An indexer's name.}}
      responses:
        "202":
          description: Every request is durable.
          headers:
            Location: {description: "The receipt's url, if there is only one.", schema: {type: string}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}}
        "200":
          description: The message was Event Grid's handshake.
          content: {application/json: {schema: {$ref: "#/components/schemas/Handshake"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/indexers/{indexer}/requests/{id}:
    get:
      operationId: getReceipt
      summary: Read a receipt.
      parameters:
        - $ref: "#/components/parameters/indexer"
        - {name: id, in: path, required: true, schema: {type: string}, description: An id that needs no escaping.}
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: How the request stands.
          content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
        "404":
          description: "It is still on the queue, or its receipt has expired."
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/indexers/{indexer}/requests:
    get:
      operationId: findReceipt
      summary: "Read a receipt, whatever its id holds."
      parameters:
        - $ref: "#/components/parameters/indexer"
        - {name: id, in: query, required: true, schema: {type: string}, description: The request's id.}
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: How the request stands.
          content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
        "404":
          description: "It is still on the queue, or its receipt has expired."
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/services:
    get:
      operationId: listServices
      summary: List the search services.
      responses:
        "200":
          description: "Their names, the default first."
          content: {application/json: {schema: {$ref: "#/components/schemas/ServiceList"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/status:
    get:
      operationId: getStatus
      summary: "Read the budget, and all that runs or waits."
      parameters:
        - {name: waiting, in: query, schema: {type: integer, minimum: 1, maximum: 1000}, description: "List only this many of those that wait. The default is all."}
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: The present state.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/indexers:
    get:
      operationId: listIndexers
      summary: List the indexers on record.
      parameters:
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: "A line for each, in name order."
          content: {application/json: {schema: {$ref: "#/components/schemas/IndexerList"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/indexers/{indexer}:
    get:
      operationId: explainIndexer
      summary: "Say why an indexer waits, and when it should run."
      parameters:
        - $ref: "#/components/parameters/indexer"
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: Any valid name has an explanation.
          content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/indexers/{indexer}/runs:
    get:
      operationId: listRuns
      summary: List an indexer's finished runs.
      parameters:
        - $ref: "#/components/parameters/indexer"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 20}, description: How many.}
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: Newest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/RunList"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/blobs:
    get:
      operationId: explainBlob
      summary: Follow a file to the indexers that it feeds.
      parameters:
        - {name: url, in: query, required: true, schema: {type: string}, description: "The file's URL, without a signature."}
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: What became of its latest event.
          content: {application/json: {schema: {$ref: "#/components/schemas/BlobExplanation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/names:
    get:
      operationId: listNames
      summary: List the indexers that the search service has.
      parameters:
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: As the search service has them now.
          content: {application/json: {schema: {$ref: "#/components/schemas/NameList"}}}
        "502":
          description: The search service could not be read.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/timeline:
    get:
      operationId: getTimeline
      summary: "Read the budget over a day, and past days' totals."
      parameters:
        - {name: day, in: query, schema: {type: string, format: date}, description: In UTC. The default is today.}
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: Oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/Timeline"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/usage:
    get:
      operationId: getUsage
      summary: Read runtime by day and indexer.
      parameters:
        - {name: days, in: query, schema: {type: integer, minimum: 1, maximum: 36, default: 7}, description: "How many, counting today."}
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: "Oldest first, and today last."
          content: {application/json: {schema: {$ref: "#/components/schemas/UsageList"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/failures:
    get:
      operationId: listFailures
      summary: List failed requests and rejected messages.
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}, description: "List only this many of each."}
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: With their causes.
          content: {application/json: {schema: {$ref: "#/components/schemas/Failures"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/actions:
    get:
      operationId: listActions
      summary: List operators' actions.
      parameters:
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: "The latest 200, newest first."
          content: {application/json: {schema: {$ref: "#/components/schemas/ActionList"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/policy:
    get:
      operationId: getPolicy
      summary: Read the stored policy.
      parameters:
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: It is empty until one is applied.
          content: {application/json: {schema: {$ref: "schemas/policy.schema.json"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/advice:
    get:
      operationId: getAdvice
      summary: Find where runtime is wasted.
      parameters:
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: Kept for 15 minutes. The first call can be slow.
          content: {application/json: {schema: {$ref: "#/components/schemas/Advice"}}}
        "502":
          description: The search service could not be read.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/week:
    get:
      operationId: getWeek
      summary: "Read seven days' requests and runs, for a replay."
      parameters:
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: Without ids and error messages.
          content: {application/json: {schema: {$ref: "#/components/schemas/Week"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/checks:
    get:
      operationId: runChecks
      summary: Check the set-up as the app's own identity.
      parameters:
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: Also when a check fails.
          content: {application/json: {schema: {$ref: "#/components/schemas/Checks"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/control/pause:
    put:
      operationId: pause
      summary: Keep the indexers that match from starting.
      security: [{controlKey: []}]
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/actor"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Target"}}
      responses:
        "200":
          description: Done and recorded.
          content: {application/json: {schema: {$ref: "#/components/schemas/Action"}}}
        "422":
          description: The pattern is not valid.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/control/resume:
    put:
      operationId: resume
      summary: Let the indexers that match start again.
      security: [{controlKey: []}]
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/actor"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Target"}}
      responses:
        "200":
          description: Done and recorded.
          content: {application/json: {schema: {$ref: "#/components/schemas/Action"}}}
        "422":
          description: The pattern is not valid.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/control/expedite:
    put:
      operationId: expedite
      summary: Put an indexer's waiting requests first in line.
      security: [{controlKey: []}]
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/actor"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Target"}}
      responses:
        "200":
          description: Done and recorded.
          content: {application/json: {schema: {$ref: "#/components/schemas/Action"}}}
        "422":
          description: No request waits.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/control/cancel:
    put:
      operationId: cancel
      summary: Fail an indexer's waiting requests.
      security: [{controlKey: []}]
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/actor"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Target"}}
      responses:
        "200":
          description: Done and recorded.
          content: {application/json: {schema: {$ref: "#/components/schemas/Action"}}}
        "422":
          description: No request waits.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/control/forget:
    put:
      operationId: forget
      summary: "Erase an indexer's row, receipts, runs and usage."
      security: [{controlKey: []}]
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/actor"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Target"}}
      responses:
        "200":
          description: Done and recorded.
          content: {application/json: {schema: {$ref: "#/components/schemas/Action"}}}
        "422":
          description: It waits or runs.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/control/retry:
    put:
      operationId: retry
      summary: Put failed requests back in line.
      security: [{controlKey: []}]
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/actor"
      requestBody:
        description: The indexers. With no body it is all but the cancelled.
        content:
          application/json: {schema: {type: array, items: {type: string}}}
      responses:
        "200":
          description: What was put back.
          content: {application/json: {schema: {$ref: "#/components/schemas/Retried"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/control/policy:
    put:
      operationId: applyPolicy
      summary: Replace the policy.
      security: [{controlKey: []}]
      parameters:
        - {name: force, in: query, schema: {type: boolean, default: false}, description: Apply it even if a refresh is lost.}
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/actor"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "schemas/policy.schema.json"}}
          application/yaml: {schema: {$ref: "schemas/policy.schema.json"}}
      responses:
        "200":
          description: The policy as stored.
          content: {application/json: {schema: {$ref: "schemas/policy.schema.json"}}}
        "409":
          description: An indexer that a rule refreshes by name would lose its refresh.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    apiKey: {type: apiKey, in: header, name: x-functions-key, description: "The api function's key, which sends and reads."}
    controlKey: {type: apiKey, in: header, name: x-functions-key, description: "The control function's key."}
  parameters:
    indexer: {name: indexer, in: path, required: true, schema: {type: string, maxLength: 128}}
    service: {name: service, in: query, schema: {type: string}, description: A configured name. The default is the first.}
    actor: {name: Indexpacer-Actor, in: header, schema: {type: string}, description: "Who acts, percent-encoded. It is recorded, and not checked."}
  responses:
    Problem:
      description: A refusal or a failure. The host's own 401 and 404 have no body. After a 500 or 503 it is safe to try again.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Problem:
      description: RFC 9457 problem details.
      type: object
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
    Handshake:
      type: object
      required: [validationResponse]
      properties:
        validationResponse: {type: string}
    Accepted:
      type: object
      required: [receipts]
      properties:
        receipts: {type: array, items: {$ref: "#/components/schemas/LinkedReceipt"}, description: "One for each request, service by service. An event that feeds no indexer has none."}
    LinkedReceipt:
      type: object
      allOf: [{$ref: "#/components/schemas/Receipt"}]
      required: [url]
      properties:
        url: {type: string, description: The path at which to read it again.}
    Receipt:
      description: What has become of one request.
      type: object
      allOf: [{$ref: "#/components/schemas/StartEstimate"}]
      required: [service, indexer, id, date, state]
      properties:
        service: {type: string}
        indexer: {type: string}
        id: {type: string}
        date: {type: string, format: date-time}
        state: {type: string, enum: [waiting, running, served, served_with_errors, failed]}
        reason: {type: string, description: "Why it waits or failed, as a name."}
        detail: {type: string, description: The same in words.}
        run: {$ref: "#/components/schemas/ServingRun"}
    StartEstimate:
      description: "When a run should start, and the likely range. All are absent when it is not the planner's to know."
      type: object
      properties:
        estimatedStart: {type: string, format: date-time}
        earliestStart: {type: string, format: date-time}
        latestStart: {type: string, format: date-time}
    ServingRun:
      type: object
      required: [start, end, items, failedItems]
      properties:
        start: {type: string, format: date-time}
        end: {type: string, format: date-time}
        items: {type: integer}
        failedItems: {type: integer}
        errors: {type: array, items: {$ref: "#/components/schemas/ItemError"}, description: The first of the failed items.}
    ItemError:
      type: object
      required: [key, message]
      properties:
        key: {type: string}
        message: {type: string}
    ServiceList:
      type: object
      required: [services]
      properties:
        services: {type: array, items: {type: string}}
    Status:
      type: object
      required: [service, now, budget, today, running, waiting, backlog, consumers, failedRequests, pauses, unmatchedBlobs]
      properties:
        service: {type: string}
        now: {type: string, format: date-time, description: The search service's time.}
        heartbeat: {type: string, format: date-time, description: The latest tick.}
        budget: {$ref: "#/components/schemas/Budget"}
        today: {$ref: "#/components/schemas/Totals"}
        running: {type: array, items: {$ref: "#/components/schemas/Running"}}
        waiting: {type: array, items: {$ref: "#/components/schemas/Waiting"}, description: In the order that they should start.}
        backlog: {$ref: "#/components/schemas/Backlog"}
        consumers: {type: array, items: {$ref: "#/components/schemas/Consumer"}, description: The 20 that have used most today.}
        failedRequests: {type: integer}
        pauses: {type: array, items: {$ref: "#/components/schemas/Pause"}, description: The last that matches a name decides.}
        unmatchedBlobs: {type: array, items: {type: string}, description: The latest few whose events fed no indexer.}
    Backlog:
      description: "All that waits, however few are listed."
      type: object
      required: [indexers, requests, reasons]
      properties:
        indexers: {type: integer}
        requests: {type: integer}
        reasons: {type: object, additionalProperties: {type: integer}, description: How many indexers wait for each reason.}
    Budget:
      type: object
      required: [known, limited, ownBudget, quotaSeconds, usedSeconds, remainingSeconds, reservedSeconds, freeSeconds, unattributedSeconds]
      properties:
        known: {type: boolean, description: "False while it is unread, or too old to start runs on."}
        trouble: {type: string, description: Why the latest reading failed.}
        sampledAt: {type: string, format: date-time}
        windowBegin: {type: string, format: date-time}
        windowEnd: {type: string, format: date-time}
        limited: {type: boolean, description: "If false, the quota, the remainder and what is free are 0."}
        ownBudget: {type: boolean, description: The quota shown is the policy's dailyBudget.}
        quotaSeconds: {type: number}
        usedSeconds: {type: number}
        remainingSeconds: {type: number}
        reservedSeconds: {type: number, description: Set aside for runs that the sample does not hold.}
        freeSeconds: {type: number, description: "What remains, less what is reserved and the headroom."}
        unattributedSeconds: {type: number, description: Runtime that no known run explains.}
    Totals:
      description: A count of 0 is left out.
      type: object
      properties:
        requests: {type: integer}
        runs: {type: integer}
        unmatched: {type: integer, description: Blob events that fed no indexer.}
    Running:
      type: object
      required: [indexer, since, estimateSeconds, requests, outside]
      properties:
        indexer: {type: string}
        since: {type: string, format: date-time}
        estimateSeconds: {type: number}
        requests: {type: integer}
        outside: {type: boolean, description: Something else started it.}
    Waiting:
      type: object
      allOf: [{$ref: "#/components/schemas/StartEstimate"}]
      required: [indexer, requests, since, reason, detail, costSeconds]
      properties:
        indexer: {type: string}
        requests: {type: integer}
        since: {type: string, format: date-time}
        reason: {type: string, description: A name such as no_budget. More may be added.}
        detail: {type: string}
        costSeconds: {type: number, description: "What its next run will reserve: a length that it seldom passes."}
        expedited: {type: boolean}
    Consumer:
      description: An indexer's finished runs in one day.
      type: object
      required: [indexer, tenant, seconds, runs]
      properties:
        indexer: {type: string}
        tenant: {type: string}
        seconds: {type: number}
        runs: {type: integer}
    Pause:
      type: object
      required: [match, paused]
      properties:
        match: {type: string}
        paused: {type: boolean}
    IndexerList:
      type: object
      required: [indexers]
      properties:
        indexers: {type: array, items: {$ref: "#/components/schemas/Indexer"}}
    Indexer:
      type: object
      allOf: [{$ref: "#/components/schemas/StartEstimate"}]
      required: [indexer, tenant, state, requests, seconds, runs]
      properties:
        indexer: {type: string}
        tenant: {type: string}
        state: {type: string, enum: [running, waiting, failed, idle], description: The first of these that holds.}
        paused: {type: boolean}
        requests: {type: integer, description: The unserved ones.}
        failedRequests: {type: integer}
        reason: {type: string}
        seconds: {type: number, description: Today's finished runs together.}
        runs: {type: integer}
        lastStart: {type: string, format: date-time}
        servedThrough: {type: string, format: date-time}
    Explanation:
      type: object
      allOf: [{$ref: "#/components/schemas/Indexer"}]
      required: [story, ahead, aheadCount]
      properties:
        unknown: {type: boolean, description: "Nothing is on record, and the search service has no such indexer."}
        story: {type: array, items: {type: string}, description: "The answer, in plain sentences."}
        ahead: {type: array, items: {type: string}, description: The first few of those that should start sooner.}
        aheadCount: {type: integer}
        wait: {$ref: "#/components/schemas/Waiting"}
        run: {$ref: "#/components/schemas/Running"}
        failed: {$ref: "#/components/schemas/FailedRequests"}
        lastRun: {$ref: "#/components/schemas/Run"}
        rule: {$ref: "schemas/policy.schema.json#/$defs/rule"}
    BlobExplanation:
      type: object
      required: [url, story, feeds]
      properties:
        url: {type: string}
        story: {type: array, items: {type: string}}
        feeds: {type: array, items: {$ref: "#/components/schemas/Feed"}, description: One for each indexer that the policy maps it to.}
    Feed:
      type: object
      required: [explanation]
      properties:
        receipt: {$ref: "#/components/schemas/Receipt"}
        errors: {type: array, items: {$ref: "#/components/schemas/ItemError"}, description: What the serving run said of this file.}
        explanation: {$ref: "#/components/schemas/Explanation"}
    RunList:
      type: object
      required: [runs]
      properties:
        runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
    Run:
      description: "A finished run, whoever started it."
      type: object
      required: [indexer, start, end, outcome, items]
      properties:
        indexer: {type: string}
        start: {type: string, format: date-time}
        end: {type: string, format: date-time}
        outcome: {type: string, enum: [success, partial, capped, quota_spent, failed]}
        outside: {type: boolean}
        serves: {type: string, format: date-time, description: The latest date of a request that it serves.}
        items: {type: integer}
        failedItems: {type: integer}
        message: {type: string}
        errors: {type: array, items: {$ref: "#/components/schemas/ItemError"}}
    NameList:
      type: object
      required: [indexers]
      properties:
        indexers: {type: array, items: {type: string}}
    Timeline:
      type: object
      required: [samples, forecast, days]
      properties:
        samples: {type: array, items: {$ref: "#/components/schemas/Sample"}}
        forecast: {type: array, items: {$ref: "#/components/schemas/Forecast"}, description: From the latest sample to the reset. Empty for a past day.}
        days: {type: array, items: {$ref: "#/components/schemas/Day"}}
    Sample:
      type: object
      required: [at, usedSeconds, reservedSeconds, waiting, running]
      properties:
        at: {type: string, format: date-time}
        usedSeconds: {type: number}
        reservedSeconds: {type: number}
        waiting: {type: integer}
        running: {type: integer}
    Forecast:
      type: object
      required: [at, usedSeconds]
      properties:
        at: {type: string, format: date-time}
        usedSeconds: {type: number}
    Day:
      description: A closed day.
      type: object
      allOf: [{$ref: "#/components/schemas/Totals"}]
      required: [begin, end, quotaSeconds, usedSeconds, ownSeconds]
      properties:
        begin: {type: string, format: date-time}
        end: {type: string, format: date-time}
        quotaSeconds: {type: number, description: 0 if it had no quota.}
        usedSeconds: {type: number}
        ownSeconds: {type: number, description: The part that indexpacer started.}
    UsageList:
      type: object
      required: [days]
      properties:
        days: {type: array, items: {$ref: "#/components/schemas/DayUsage"}}
    DayUsage:
      type: object
      required: [day, seconds, indexers]
      properties:
        day: {type: string, format: date-time, description: When it began.}
        seconds: {type: number, description: "The service's own total, which may exceed what the indexers explain."}
        indexers: {type: array, items: {$ref: "#/components/schemas/Consumer"}}
    Failures:
      type: object
      required: [failed, rejected]
      properties:
        failed: {type: array, items: {$ref: "#/components/schemas/FailedRequests"}}
        rejected: {type: array, items: {$ref: "#/components/schemas/Rejected"}, description: The newest 200.}
    FailedRequests:
      type: object
      required: [indexer, requests, first, last, failedAt, cause, detail]
      properties:
        indexer: {type: string}
        requests: {type: integer}
        first: {type: string, format: date-time}
        last: {type: string, format: date-time}
        failedAt: {type: string, format: date-time}
        cause: {type: string, description: A name such as run_failed or cancelled.}
        detail: {type: string}
    Rejected:
      type: object
      required: [messageId, enqueued, bytes, detail]
      properties:
        messageId: {type: string, description: "Or the URL of a renamed directory, whose files the indexer passes over."}
        enqueued: {type: string, format: date-time}
        bytes: {type: integer}
        detail: {type: string}
    Target:
      type: object
      required: [indexer]
      properties:
        indexer: {type: string, description: "A name. To pause and resume, also a pattern with * and ?."}
    ActionList:
      type: object
      required: [actions]
      properties:
        actions: {type: array, items: {$ref: "#/components/schemas/Action"}}
    Action:
      type: object
      required: [at, revision, action]
      properties:
        at: {type: string, format: date-time}
        revision: {type: integer, description: It orders the actions.}
        action: {type: string}
        target: {type: string}
        by: {type: string, description: Who the caller said that they were.}
        result: {type: string}
    Retried:
      type: object
      required: [indexers, requests]
      properties:
        indexers: {type: array, items: {type: string}}
        requests: {type: integer}
    Advice:
      type: object
      required: [service, generatedAt, indexers, examined, dailyRuntimeSeconds, findings, notes]
      properties:
        service: {type: string}
        generatedAt: {type: string, format: date-time}
        indexers: {type: integer}
        examined: {type: integer, description: Those whose histories were read.}
        dailyRuntimeSeconds: {type: number}
        quotaSeconds: {type: number}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}, description: "Ranked by runtime, with those that save none last."}
        notes: {type: array, items: {type: string}}
    Cost:
      type: object
      required: [dailyRuntimeSeconds]
      properties:
        dailyRuntimeSeconds: {type: number}
        dailySavingSeconds: {type: number, description: Where the data supports an estimate.}
    Finding:
      type: object
      allOf: [{$ref: "#/components/schemas/Cost"}]
      required: [kind, title, change, reference, count, subjects]
      properties:
        kind: {type: string}
        title: {type: string}
        change: {type: string}
        reference: {type: string, description: Microsoft's page on it.}
        count: {type: integer}
        subjects: {type: array, items: {$ref: "#/components/schemas/Subject"}, description: The first 20 of count.}
    Subject:
      type: object
      allOf: [{$ref: "#/components/schemas/Cost"}]
      required: [name, evidence]
      properties:
        name: {type: string}
        evidence: {type: string}
        change: {type: string}
    Week:
      type: object
      required: [requests, runs]
      properties:
        requests: {type: array, items: {$ref: "#/components/schemas/PastRequest"}}
        runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
    PastRequest:
      type: object
      required: [indexer, id, date]
      properties:
        indexer: {type: string}
        id: {type: string, description: Always empty.}
        date: {type: string, format: date-time}
        documents: {type: integer}
        moved: {type: boolean, description: It was for a renamed directory.}
    Checks:
      type: object
      required: [findings]
      properties:
        findings: {type: array, items: {$ref: "#/components/schemas/Check"}}
    Check:
      type: object
      required: [check, verdict, detail]
      properties:
        check: {type: string}
        verdict: {type: string, enum: [ok, warning, failed]}
        detail: {type: string}
        fix: {type: string}
