# Descriptions adds the schemas that come from Avro records: RunResult, Event and all that they hold.
openapi: "3.1.0"
info:
  title: Conclave
  version: "1"
  description: >-
    Runs several AI agents on one task, each in a sandbox, and gives one answer with its audit trail. Times are
    RFC 3339 in UTC, and money is a decimal number of US dollars. A field with no value is left out, except next_cursor
    and in the settings.
    Later releases add fields, kinds and statuses.
servers:
  - url: /api/v1
security:
  - token: []
paths:
  /runs:
    post:
      operationId: submitRun
      summary: Submit a run file
      description: The same id, or the same Idempotency-Key, with the same content again returns the first run.
      parameters:
        - $ref: "#/components/parameters/idempotency_key"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/RunFile"}}
          application/yaml: {schema: {$ref: "#/components/schemas/RunFile"}}
      responses:
        "202": {$ref: "#/components/responses/Run"}
        "402":
          description: A named budget that covers the run is spent.
          content:
            application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
        "429":
          description: The profile has reached limits.max_queued_runs.
          headers:
            Retry-After: {description: Seconds., schema: {type: integer}}
          content:
            application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: listRuns
      summary: List runs, newest first, with long texts shortened
      parameters:
        - {name: status, in: query, description: One or several with commas., schema: {type: string}, example: "succeeded,failed"}
        - {name: q, in: query, description: "Words that must all be in the id, the task or the repository's name.", schema: {type: string}, example: totals}
        - {name: since, in: query, schema: {type: string, format: date-time}, example: "2026-03-01T00:00:00Z"}
        - {name: until, in: query, schema: {type: string, format: date-time}, example: "2026-04-01T00:00:00Z"}
        - {name: started_by, in: query, schema: {type: string}, example: admin}
        - {name: repository, in: query, description: The repository's name., schema: {type: string}, example: acme/shop}
        - {name: parent, in: query, description: The run that they go on from., schema: {type: string}, example: nightly-42}
        - name: metadata
          in: query
          description: Each entry is sent as metadata.KEY=VALUE, and all must match.
          schema: {type: object, propertyNames: {pattern: "^metadata\\."}, additionalProperties: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}, example: 1000}
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [runs, next_cursor]
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/RunResult"}}
                  next_cursor: {type: [string, "null"]}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}:
    get:
      operationId: getRun
      summary: Show a run, with every text whole
      parameters:
        - $ref: "#/components/parameters/id"
        - name: wait
          in: query
          description: Holds the reply until the run has ended, for at most so many seconds.
          schema: {type: integer, minimum: 0, maximum: 86400}
          example: 600
      responses:
        "200": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteRun
      summary: Erase a run that has ended. Its routes then answer 410
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The run is gone.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Deletion"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/events:
    get:
      operationId: followRun
      summary: Follow a run's events from its start
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: Last-Event-ID, in: header, description: The seq to go on after., schema: {type: integer}}
      responses:
        "200":
          description: Server-sent events, each with a Row as its data and the seq as its id. Ends after run.finished.
          content:
            text/event-stream:
              schema:
                type: object
                properties:
                  id: {type: string}
                  event: {type: string}
                  data: {type: string, description: One row of the trail as JSON.}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/cancel:
    post:
      operationId: cancelRun
      summary: Withdraw a run's grants and stop its sandboxes
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/pause:
    post:
      operationId: pauseRun
      summary: Stop a run's processes and time-out clocks
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/resume:
    post:
      operationId: resumeRun
      summary: Resume a run and all its agents
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/retry:
    post:
      operationId: retryRun
      summary: Start a run in which the failed agents run again, and the results of the others stand
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotency_key"
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                id: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$", description: Of the new run.}
                agents: {type: array, description: "By default, all that did not succeed.", items: {type: string}}
                max_cost_usd: {type: number}
                timeout_seconds: {type: integer}
      responses:
        "202": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/recheck:
    post:
      operationId: recheckRun
      summary: Start a run that judges the same patches again, and calls no model
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/idempotency_key"
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                id: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$", description: Of the new run.}
                check: {type: array, items: {type: string}}
                protect: {type: array, items: {type: string}}
                report: {type: string}
                retries: {type: integer}
      responses:
        "202": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/messages:
    post:
      operationId: tellAgents
      summary: Send a message to one agent, or to all that have not ended
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string, minLength: 1}
                agent: {type: string}
      responses:
        "202":
          description: It is stored, and on its way to these agents.
          content:
            application/json:
              schema:
                type: object
                required: [agents]
                properties:
                  agents: {type: array, items: {type: string}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/allow:
    post:
      operationId: allowHost
      summary: Allow a host for the rest of a run, within its profile
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [host]
              properties:
                host: {type: string, example: cdn.example.org}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/deny:
    post:
      operationId: denyHost
      summary: Deny a host for the rest of a run
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [host]
              properties:
                host: {type: string, example: cdn.example.org}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /approvals:
    get:
      operationId: listApprovals
      summary: List the hosts that agents wait for
      responses:
        "200":
          description: One for each run and host.
          content:
            application/json:
              schema:
                type: object
                required: [approvals]
                properties:
                  approvals:
                    type: array
                    items:
                      type: object
                      required: [run_id, agent, host, port, expires_at]
                      properties:
                        run_id: {type: string}
                        agent: {type: string, description: The first that asked.}
                        host: {type: string}
                        port: {type: integer}
                        expires_at: {type: string, format: date-time}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/agents/{name}/pause:
    post:
      operationId: pauseAgent
      summary: Pause one agent
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/name"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/agents/{name}/resume:
    post:
      operationId: resumeAgent
      summary: Resume one agent
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/name"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/agents/{name}/revoke:
    post:
      operationId: revokeAgent
      summary: Cut one agent off, and let the run go on
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/name"
      responses:
        "200": {$ref: "#/components/responses/Run"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/agents/{name}/exec:
    post:
      operationId: exec
      summary: Run a command in an agent's live sandbox
      description: It is recorded before it runs. A sandbox that is still starting is waited for, for 20 seconds.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/name"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [command]
              additionalProperties: false
              properties:
                command: {type: array, minItems: 1, items: {type: string}, description: The program and its arguments}
                stdin: {type: string, description: Its standard input. Up to 4 MiB}
                stdin_base64: {type: string, contentEncoding: base64, description: In place of stdin}
                timeout_seconds: {type: integer, minimum: 1, maximum: 86400, default: 600}
            example: {command: [git, status, --short]}
      responses:
        "200":
          description: The command has ended, with whatever status
          content:
            application/json:
              schema:
                type: object
                required: [ending, duration_ms, stdout, stderr, truncated]
                properties:
                  ending: {type: string, examples: [exited, timed_out, too_much_output, sandbox_ended, broken]}
                  exit_code: {type: integer, description: Only when it exited}
                  duration_ms: {type: integer}
                  stdout: {type: string, description: The first MiB}
                  stderr: {type: string, description: The first MiB}
                  truncated: {type: boolean}
            application/x-ndjson:
              schema:
                type: string
                description: >-
                  An object with stdout_base64 or stderr_base64 for each piece of output as it comes, an empty line
                  each second, and last an object with ending, exit_code and duration_ms.
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /runs/{id}/agents/{name}/terminal:
    get:
      operationId: terminal
      summary: Open the terminal of an agent's live sandbox, as a WebSocket
      description: >-
        Binary messages are keys and output. The client may send a new size as the text {"rows": 24, "columns": 80}.
        The server's one text comes last, and has ending, exit_code and duration_ms.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/name"
        - {name: rows, in: query, schema: {type: integer, minimum: 1, maximum: 2000, default: 24}}
        - {name: columns, in: query, schema: {type: integer, minimum: 1, maximum: 2000, default: 80}}
        - name: replay
          in: query
          description: Whether the last 16 KiB of a running program's output come first
          schema: {type: boolean, default: true}
      responses:
        "101": {description: The terminal is open}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /budgets:
    get:
      operationId: listBudgets
      summary: Show what each named budget has spent
      responses:
        "200":
          description: The budgets. A runner gets those that cover it, without their profiles and owners.
          content:
            application/json:
              schema:
                type: object
                required: [budgets]
                properties:
                  budgets: {type: array, items: {$ref: "#/components/schemas/BudgetState"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /admin/reload:
    post:
      operationId: reload
      summary: Read the configuration and its secrets again
      description: If a file is faulty, the reply is 400 with every fault, and nothing has changed.
      responses:
        "200":
          description: What has changed.
          content:
            application/json:
              schema:
                type: object
                required: [applied, needs_restart, failed]
                properties:
                  applied: {type: array, items: {type: string}}
                  needs_restart: {type: array, items: {type: string}}
                  failed:
                    type: array
                    description: The services that have kept their old configuration.
                    items:
                      type: object
                      properties:
                        service: {type: string}
                        node: {type: string}
                        faults: {type: array, items: {type: string}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /admin/freeze:
    post:
      operationId: freeze
      summary: Let no agent start and no gateway request pass
      parameters:
        - $ref: "#/components/parameters/profile"
      responses:
        "200": {$ref: "#/components/responses/Frozen"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /admin/unfreeze:
    post:
      operationId: unfreeze
      summary: Lift a freeze
      parameters:
        - $ref: "#/components/parameters/profile"
      responses:
        "200": {$ref: "#/components/responses/Frozen"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /admin/managers/{id}/drain:
    post:
      operationId: drain
      summary: Give a sandbox manager no new attempt
      parameters:
        - $ref: "#/components/parameters/manager"
      responses:
        "200": {$ref: "#/components/responses/Drained"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /admin/managers/{id}/undrain:
    post:
      operationId: undrain
      summary: Give it attempts again
      parameters:
        - $ref: "#/components/parameters/manager"
      responses:
        "200": {$ref: "#/components/responses/Drained"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /settings/compute-backends:
    get:
      operationId: listBackends
      summary: List the compute backends
      responses:
        "200": {$ref: "#/components/responses/ComputeBackends"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /settings/compute-backends/{alias}:
    get:
      operationId: getBackend
      summary: Show a compute backend
      parameters:
        - $ref: "#/components/parameters/alias"
      responses:
        "200": {$ref: "#/components/responses/ComputeBackend"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: changeBackend
      summary: Change a compute backend
      description: A field that is left out keeps its value.
      parameters:
        - $ref: "#/components/parameters/alias"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/ComputeBackend"}}
      responses:
        "200": {$ref: "#/components/responses/ComputeBackend"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /settings/execution-configs:
    get:
      operationId: listWorkflows
      summary: List the workflows' execution configs
      responses:
        "200": {$ref: "#/components/responses/ExecutionConfigs"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /settings/execution-configs/{workflow}:
    get:
      operationId: getWorkflow
      summary: Show a workflow
      parameters:
        - $ref: "#/components/parameters/workflow"
      responses:
        "200": {$ref: "#/components/responses/ExecutionConfig"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: changeWorkflow
      summary: Change a workflow, or add it
      description: A field that is left out keeps its value.
      parameters:
        - $ref: "#/components/parameters/workflow"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/ExecutionConfig"}}
      responses:
        "200": {$ref: "#/components/responses/ExecutionConfig"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: removeWorkflow
      summary: Remove a workflow
      parameters:
        - $ref: "#/components/parameters/workflow"
      responses:
        "200": {$ref: "#/components/responses/ExecutionConfig"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /batches:
    post:
      operationId: submitBatch
      summary: Start one run of a template for each task, under one budget
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [run_file, tasks]
              properties:
                run_file: {type: string, description: The text of the template. It needs no task.}
                tasks:
                  description: The text of a JSON Lines or CSV file, or the tasks themselves.
                  oneOf:
                    - {type: string}
                    - {type: array, minItems: 1, maxItems: 20000, items: {$ref: "#/components/schemas/BatchTask"}}
                max_cost_usd: {type: number, minimum: 0}
                max_concurrent: {type: integer, minimum: 1, maximum: 100, default: 4}
      responses:
        "202": {$ref: "#/components/responses/Batch"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: listBatches
      summary: List the latest batches, without their runs
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 50}, example: 20}
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema:
                type: object
                required: [batches]
                properties:
                  batches: {type: array, items: {$ref: "#/components/schemas/Batch"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /batches/{batch}:
    get:
      operationId: getBatch
      summary: Show a batch, or wait for its end
      parameters:
        - {$ref: "#/components/parameters/batch"}
        - {name: wait, in: query, description: Seconds to wait for its end., schema: {type: integer, minimum: 0, maximum: 86400}, example: 1}
        - {name: runs, in: query, description: Whether to list its runs., schema: {type: boolean, default: true}, example: false}
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /batches/{batch}/report:
    get:
      operationId: getBatchReport
      summary: Compare a batch's agents over its finished tasks
      parameters:
        - {$ref: "#/components/parameters/batch"}
        - {name: format, in: query, schema: {type: string, enum: [json, csv], default: json}, example: json}
      responses:
        "200":
          description: The agents, the highest pass rate first.
          content:
            application/json:
              schema:
                type: object
                required: [agents]
                properties:
                  agents: {type: array, items: {$ref: "#/components/schemas/AgentTotals"}}
                  panel: {$ref: "#/components/schemas/AgentTotals"}
                  recommendation: {$ref: "#/components/schemas/TierAdvice"}
            text/csv: {schema: {type: string}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /batches/{batch}/cancel:
    post:
      operationId: cancelBatch
      summary: Cancel a batch's runs, and start no more
      parameters:
        - {$ref: "#/components/parameters/batch"}
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /batches/{batch}/resume:
    post:
      operationId: resumeBatch
      summary: Run the unfinished tasks of a batch that has ended
      parameters:
        - {$ref: "#/components/parameters/batch"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                max_cost_usd: {type: number, minimum: 0, description: "A new budget, of which what is spent is a part."}
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /uploads:
    post:
      operationId: upload
      summary: Upload a git bundle for a run file's repository.bundle, or a file for its attachments
      parameters:
        - {name: kind, in: query, description: A file has up to 64 MiB., schema: {type: string, enum: [bundle, file], default: bundle}, example: bundle}
      requestBody:
        required: true
        content:
          application/octet-stream: {}
      responses:
        "201":
          description: It is stored.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Upload"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /artifacts/{sha256}:
    get:
      operationId: getArtifact
      summary: Download an artifact or a large value
      parameters:
        - {name: sha256, in: path, required: true, schema: {type: string, pattern: "^[0-9a-f]{64}$"}}
      responses:
        "200":
          description: Its bytes.
          content:
            application/octet-stream: {}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /audit/events:
    get:
      operationId: queryEvents
      summary: List events
      parameters:
        - {name: order, in: query, description: Which come first., schema: {type: string, enum: [oldest, newest], default: oldest}, example: newest}
        - $ref: "#/components/parameters/run_id"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/attempt"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/host"
        - $ref: "#/components/parameters/decision"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/words"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/profile"
        - $ref: "#/components/parameters/month"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/blob"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}, example: 1000}
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page. Go on until next_cursor is null.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Rows"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /audit/export:
    get:
      operationId: exportEvents
      summary: Export events, or one run as a bundle
      parameters:
        - $ref: "#/components/parameters/run_id"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/attempt"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/host"
        - $ref: "#/components/parameters/decision"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/words"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/profile"
        - $ref: "#/components/parameters/month"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/blob"
        - {name: format, in: query, description: A bundle takes run_id and no other filter., schema: {type: string, enum: [ndjson, csv, bundle]}}
      responses:
        "200":
          description: All that was stored when it began. A fault midway breaks the connection.
          content:
            application/x-ndjson: {}
            text/csv: {}
            application/zip: {}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /audit/domains:
    get:
      operationId: sumDomains
      summary: List the hosts that agents asked for, the busiest first
      parameters:
        - $ref: "#/components/parameters/run_id"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/attempt"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/host"
        - $ref: "#/components/parameters/decision"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/words"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/profile"
        - $ref: "#/components/parameters/month"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/blob"
        - $ref: "#/components/parameters/groups"
      responses:
        "200":
          description: The hosts.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Domains"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /audit/costs:
    get:
      operationId: sumCosts
      summary: Sum what model calls and sandbox time cost
      parameters:
        - $ref: "#/components/parameters/run_id"
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/attempt"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/host"
        - $ref: "#/components/parameters/decision"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/words"
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/profile"
        - $ref: "#/components/parameters/month"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/blob"
        - $ref: "#/components/parameters/groups"
        - {name: by, in: query, description: "Any of run, agent, model, day, month, owner, profile and metadata.KEY, with commas.", schema: {type: string, default: run}, example: "day,model"}
      responses:
        "200":
          description: The groups and their total.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Costs"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /audit/verify:
    get:
      operationId: verifyTrail
      summary: Verify the whole trail, or one run
      parameters:
        - $ref: "#/components/parameters/run_id"
      responses:
        "200":
          description: The verdict, whatever it is.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Verdict"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /audit/key:
    get:
      operationId: getAuditKey
      summary: Show the public key that verifies bundles
      responses:
        "200":
          description: The key.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Key"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /audit/rotate-key:
    post:
      operationId: rotateAuditKey
      summary: Start a new signing key
      responses:
        "200":
          description: The new key, and the retired ones.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Key"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /admin/prune:
    post:
      operationId: prune
      summary: Apply retention now
      parameters:
        - {name: dry_run, in: query, description: Only counts., schema: {type: boolean}}
      responses:
        "200":
          description: What was removed, or would be.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Pruning"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /admin/disk:
    get:
      operationId: getDiskUsage
      summary: Show what takes the disk
      responses:
        "200":
          description: The sizes, largest first.
          content:
            application/json: {schema: {$ref: "#/components/schemas/DiskUsage"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /config:
    get:
      operationId: getConfiguration
      summary: Show the configuration in force
      responses:
        "200":
          description: As it is written, with every value masked that might be a secret.
          content:
            application/json: {schema: {type: object}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /config/domains:
    get:
      operationId: getConfiguredDomains
      summary: Show what each profile lets agents reach
      responses:
        "200":
          description: The network rules of each profile.
          content:
            application/json: {schema: {type: object}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /config/repos:
    get:
      operationId: getConfiguredRepositories
      summary: Show which repositories each profile grants
      responses:
        "200":
          description: The git rules of each profile.
          content:
            application/json: {schema: {type: object}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /whoami:
    get:
      operationId: whoami
      summary: Show who the caller is, and on which profiles they may start runs
      responses:
        "200":
          description: The caller.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Caller"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /tokens:
    get:
      operationId: listTokens
      summary: List all tokens, oldest first, without their secrets
      responses:
        "200":
          description: The tokens.
          content:
            application/json: {schema: {$ref: "#/components/schemas/AccessTokens"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: createToken
      summary: Make a token
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, role]
              properties:
                name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$"}
                role: {type: string, enum: [admin, runner, auditor]}
                profiles: {type: array, items: {type: string}, description: "A runner's. Left out, it is the profile named default."}
                expires_in_seconds: {type: integer, minimum: 1, maximum: 315360000}
              additionalProperties: false
      responses:
        "201":
          description: The token, with its secret.
          content:
            application/json: {schema: {$ref: "#/components/schemas/AccessToken"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /tokens/{name}/revoke:
    post:
      operationId: revokeToken
      summary: Revoke the newest token of that name, and end its open requests
      parameters:
        - {name: name, in: path, required: true, description: The token's name., schema: {type: string}}
      responses:
        "200":
          description: The token.
          content:
            application/json: {schema: {$ref: "#/components/schemas/AccessToken"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /status:
    get:
      operationId: getStatus
      summary: Show the services, backends and live sandboxes
      responses:
        "200":
          description: How the platform stands.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Status"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /health:
    get:
      operationId: getHealth
      summary: Ask whether a run can be served
      security: []
      responses:
        "200":
          description: It can.
          content:
            application/json: {schema: {type: object}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "A token of this server, or a JWT of its OIDC issuer."}
  parameters:
    id: {name: id, in: path, required: true, description: The run's id., schema: {type: string}}
    idempotency_key: {name: Idempotency-Key, in: header, description: Any random text. It stands in for an id., schema: {type: string}}
    batch: {name: batch, in: path, required: true, description: The batch's id., schema: {type: string}}
    name: {name: name, in: path, required: true, description: The agent's name., schema: {type: string}}
    profile: {name: profile, in: query, description: Only this profile., schema: {type: string}}
    manager: {name: id, in: path, required: true, description: The manager's node., schema: {type: string}}
    alias: {name: alias, in: path, required: true, schema: {type: string}, example: docker}
    workflow: {name: workflow, in: path, required: true, schema: {type: string}, example: research}
    cursor: {name: cursor, in: query, description: The last page's next_cursor., schema: {type: string}}
    groups: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}, example: 10000}
    run_id: {name: run_id, in: query, schema: {type: string}, example: nightly-42}
    agent: {name: agent, in: query, schema: {type: string}, example: fixer-1}
    attempt: {name: attempt, in: query, schema: {type: integer}, example: 1}
    type: {name: type, in: query, description: One or several with commas., schema: {type: string}, example: "egress,tool"}
    tool: {name: tool, in: query, description: The row's tool_name., schema: {type: string}, example: shell}
    host: {name: host, in: query, schema: {type: string}, example: pypi.org}
    decision: {name: decision, in: query, schema: {type: string, enum: [allowed, denied]}, example: denied}
    since: {name: since, in: query, description: From this time or date on., schema: {type: string}, example: "2026-03-01"}
    until: {name: until, in: query, description: Before this time or date., schema: {type: string}, example: "2026-04-01"}
    q: {name: q, in: query, description: Text anywhere in the row's JSON., schema: {type: string}, example: totals}
    words: {name: words, in: query, description: "Words that must all be in the row's JSON, in any order.", schema: {type: string}, example: pause admin}
    owner: {name: owner, in: query, description: Only the runs of this owner. Not for a runner., schema: {type: string}, example: admin}
    month: {name: month, in: query, description: Only this month in UTC., schema: {type: string}, example: "2026-01"}
    label: {name: metadata.team, in: query, description: Only the runs with this value. Any key may follow the dot., schema: {type: string}, example: shop}
    blob: {name: blob, in: query, description: Only the rows that refer to the blob with this SHA-256., schema: {type: string}}
  responses:
    Run:
      description: The run object.
      content:
        application/json: {schema: {$ref: "#/components/schemas/RunResult"}}
    Batch:
      description: The batch.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Batch"}}
    Frozen:
      description: What is frozen now.
      content:
        application/json:
          schema:
            type: object
            required: [frozen]
            properties:
              frozen: {type: array, items: {$ref: "#/components/schemas/Freeze"}}
    Drained:
      description: The managers that are drained now.
      content:
        application/json:
          schema:
            type: object
            required: [drained]
            properties:
              drained: {type: array, items: {$ref: "#/components/schemas/Drain"}}
    ComputeBackend:
      description: The backend.
      content:
        application/json: {schema: {$ref: "#/components/schemas/ComputeBackend"}}
    ComputeBackends:
      description: All of them.
      content:
        application/json:
          schema:
            type: object
            required: [backends]
            properties:
              backends: {type: array, items: {$ref: "#/components/schemas/ComputeBackend"}}
              profiles:
                type: array
                description: What the runs of each profile really get.
                items:
                  type: object
                  required: [name, backend, follows_default, may_name]
                  properties:
                    name: {type: string}
                    backend: {type: string, description: That of a run which names none.}
                    follows_default: {type: boolean}
                    may_name: {type: array, items: {type: string}}
    ExecutionConfig:
      description: The workflow.
      content:
        application/json: {schema: {$ref: "#/components/schemas/ExecutionConfig"}}
    ExecutionConfigs:
      description: All of them.
      content:
        application/json:
          schema:
            type: object
            required: [configs]
            properties:
              configs: {type: array, items: {$ref: "#/components/schemas/ExecutionConfig"}}
    Refused:
      description: >-
        400 invalid, 401 no token or a wrong one, 403 not for the role or wider than the profile, 404 no such thing,
        409 in conflict with what is there, 410 removed by retention, 413 too large.
      content:
        application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
    Unavailable:
      description: The database, the broker or a needed service is away. Try again.
      content:
        application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
  schemas:
    RunFile:
      type: object
      description: The manual's page on the run file has every key. One that the server does not know is refused.
      required: [task]
      properties:
        from:
          type: object
          description: The ended run to go on from. Without it, agents is required.
          required: [run]
          properties: {run: {type: string}, agent: {type: string, description: "By default, the winner."}}
        id: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$"}
        task: {type: string}
        agents: {type: array, minItems: 1, items: {type: object, additionalProperties: true}}
        context: {description: "Any JSON, given to every agent."}
        metadata: {type: object, additionalProperties: {type: string}}
        files: {type: object, additionalProperties: {type: string}}
        profile: {type: string}
        workflow: {type: string}
        repository:
          type: object
          properties:
            name: {type: string}
            ref: {type: string}
            branch: {type: string}
            bundle: {type: string}
            directory: {type: string, description: Where commands run and agents start.}
            ignore: {type: array, description: Lines as in a .gitignore., items: {type: string}}
        setup: {type: array, items: {type: string}}
        setup_cache: {type: array, description: The files that decide what setup installs., items: {type: string}}
        start: {type: array, description: Runs in every sandbox before its agent or check., items: {type: string}}
        attachments:
          type: array
          maxItems: 20
          items:
            type: object
            required: [name, sha256]
            properties: {name: {type: string}, sha256: {type: string, description: Of an upload.}}
        dry_run: {type: boolean, description: "Prepare, run the check on the base, and start no agent."}
        network: {type: object, additionalProperties: true}
        sandbox: {type: object, additionalProperties: true}
        max_concurrent: {type: integer}
        max_cost_usd: {type: number}
        timeout_seconds: {type: integer}
        synthesis: {type: object, additionalProperties: true}
        notify: {type: array, description: Names of the operator's webhooks., items: {type: string}}
      additionalProperties: true
    BatchTask:
      type: object
      required: [task]
      properties:
        task: {type: string}
        id: {type: string, description: "Unique in the batch. By default its place, from 1."}
        context: {description: Any JSON.}
        metadata: {type: object, additionalProperties: {type: string}}
        expected: {type: string, description: "The right answer, which no agent sees."}
    Batch:
      type: object
      required: [id, status, owner, created_at, cost_usd, max_concurrent, tasks]
      properties:
        id: {type: string}
        status: {type: string, description: "running, succeeded, failed, cancelled or stopped."}
        reason: {type: string, description: Why it has stopped.}
        owner: {type: string}
        cancelled_by: {type: string}
        created_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time}
        cost_usd: {type: number, description: What its ended runs have cost.}
        max_cost_usd: {type: number}
        max_concurrent: {type: integer}
        tasks:
          type: object
          description: How many are pending, running, succeeded, failed and cancelled.
          additionalProperties: {type: integer}
        runs:
          type: array
          description: The run of each task that is not pending.
          items:
            type: object
            required: [id, status, task_id]
            properties: {id: {type: string}, status: {type: string}, task_id: {type: string}}
    AgentTotals:
      type: object
      required: [tasks, scored, passed, cost_usd, mean_duration_ms]
      properties:
        agent: {type: string}
        model: {type: string}
        tasks: {type: integer}
        scored: {type: integer, description: On how many a check or an expected answer says what is right.}
        passed: {type: integer}
        pass_rate: {type: number}
        pass_rate_low: {type: number, description: The lower end of its 95 % Wilson interval.}
        pass_rate_high: {type: number}
        passed_alone: {type: integer, description: How often no other agent passed.}
        tied: {type: integer, description: How often another passed too.}
        cost_usd: {type: number}
        mean_duration_ms: {type: integer}
    TierAdvice:
      type: object
      description: The cheapest tiers that would have passed as many tasks as the best agent.
      required: [tiers, yaml, tasks, pass_rate, cost_usd_per_task, best_agent]
      properties:
        tiers: {type: array, description: The agents of each., items: {type: array, items: {type: string}}}
        yaml: {type: string, description: The key agents of a run file.}
        tasks: {type: integer, description: On how many every agent was scored.}
        pass_rate: {type: number}
        cost_usd_per_task: {type: number}
        best_agent:
          type: object
          required: [agent, pass_rate, cost_usd_per_task]
          properties: {agent: {type: string}, pass_rate: {type: number}, cost_usd_per_task: {type: number}}
    Caller:
      type: object
      required: [id, role, profiles]
      properties:
        id: {type: string, description: How runs and events name them.}
        role: {type: string, description: "admin, runner or auditor."}
        profiles: {type: array, items: {type: string}}
        expires_at: {type: string, format: date-time}
    AccessToken:
      allOf:
        - $ref: "#/components/schemas/Caller"
        - type: object
          required: [name, status, created_at, created_by]
          properties:
            name: {type: string}
            status: {type: string, description: "active, expired or revoked."}
            token: {type: string, description: The secret. Only the reply that makes the token has it.}
            created_at: {type: string, format: date-time}
            created_by: {type: string}
            last_used_at: {type: string, format: date-time, description: To the minute.}
            revoked_at: {type: string, format: date-time}
            revoked_by: {type: string}
    AccessTokens:
      type: object
      required: [tokens]
      properties:
        tokens: {type: array, items: {$ref: "#/components/schemas/AccessToken"}}
    ComputeBackend:
      type: object
      properties:
        alias: {type: string, readOnly: true}
        backend_type: {type: string, readOnly: true}
        display_name: {type: string}
        api_key_env: {type: [string, "null"], description: The variable that managers read its key from.}
        configured: {type: boolean, readOnly: true, description: Whether a live manager has found it ready.}
        is_active: {type: boolean}
        is_default: {type: boolean, description: True of exactly one backend.}
        default_template: {type: [string, "null"], description: An image or an E2B template.}
        default_timeout_seconds: {type: integer}
        default_memory_mb: {type: integer}
        cost_per_minute: {type: number}
        max_concurrent: {type: [integer, "null"], description: Over all runs. Null is no limit.}
    ExecutionConfig:
      type: object
      description: A null leaves the value to the profile, and then to the backend.
      properties:
        workflow_type: {type: string, readOnly: true}
        environment: {type: string, enum: [local, sandbox]}
        compute_backend: {type: [string, "null"]}
        template: {type: [string, "null"]}
        max_concurrent: {type: [integer, "null"]}
        timeout_seconds: {type: [integer, "null"]}
    Drain:
      type: object
      required: [node, actor, time, attempts]
      properties:
        node: {type: string}
        actor: {type: string}
        time: {type: string, format: date-time}
        attempts: {type: integer, description: How many it has left. At 0 it can be stopped.}
    Upload:
      type: object
      required: [sha256]
      properties:
        sha256: {type: string}
    Problem:
      type: object
      description: An RFC 9457 problem document.
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        errors:
          type: array
          description: Every fault in a run file or in the parameters.
          items:
            type: object
            required: [field, message]
            properties: {field: {type: string}, line: {type: integer}, message: {type: string}}
    Rows:
      type: object
      required: [events, next_cursor]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Row"}}
        next_cursor: {type: [string, "null"]}
    Row:
      description: An event as the audit trail has it.
      allOf:
        - $ref: "#/components/schemas/Event"
        - type: object
          required: [seq, witness]
          properties:
            seq: {type: integer, description: "Its number within the run, from 1."}
            witness: {type: string, description: "observed by the platform, or reported by the agent."}
            tool_name: {type: string}
            input_summary: {type: string}
            output_summary: {type: string}
            command: {type: string}
            directory: {type: string}
            output: {type: string}
            exit_code: {type: integer}
            duration_ms: {type: integer}
            artifacts: {type: array, items: {$ref: "#/components/schemas/Artifact"}}
            blobs: {type: array, description: The SHA-256 of every blob that it refers to., items: {type: string}}
    Domains:
      type: object
      required: [domains, truncated]
      properties:
        truncated: {type: boolean}
        domains:
          type: array
          items:
            type: object
            required: [host, allowed, denied]
            properties:
              host: {type: string}
              allowed: {type: integer}
              denied: {type: integer}
              bytes_in: {type: integer}
              bytes_out: {type: integer}
              runs: {type: integer}
              ports: {type: array, items: {type: integer}}
              denied_ports: {type: array, items: {type: integer}}
              first_seen: {type: string, format: date-time}
              last_seen: {type: string, format: date-time}
    Costs:
      type: object
      required: [costs, truncated, total]
      properties:
        costs: {type: array, items: {$ref: "#/components/schemas/Cost"}}
        truncated: {type: boolean}
        total: {$ref: "#/components/schemas/Cost"}
    Cost:
      type: object
      required: [cost_usd, cost_complete, calls, estimated_calls, tokens]
      properties:
        run_id: {type: string}
        agent: {type: string}
        model: {type: string}
        day: {type: string, format: date}
        month: {type: string}
        owner: {type: string}
        profile: {type: string}
        metadata: {type: object, additionalProperties: {type: [string, "null"]}}
        cost_usd: {type: number}
        cost_complete: {type: boolean, description: False if a call had no price.}
        calls: {type: integer}
        estimated_calls: {type: integer}
        tokens: {$ref: "#/components/schemas/TokenCounts"}
    Verdict:
      type: object
      required: [ok, runs, events, removed_events, blobs, checkpoints, problems]
      properties:
        ok: {type: boolean}
        runs: {type: integer}
        events: {type: integer}
        removed_events: {type: integer}
        blobs: {type: integer}
        checkpoints: {type: integer}
        problems:
          type: array
          items:
            type: object
            required: [kind, message]
            properties:
              kind: {type: string}
              run_id: {type: string}
              seq: {type: integer}
              checkpoint: {type: integer}
              blob: {type: string}
              message: {type: string}
    Key:
      type: object
      required: [algorithm, public_key, fingerprint]
      properties:
        algorithm: {type: string}
        public_key: {type: string, description: In PEM form.}
        fingerprint: {type: string}
        retired:
          type: array
          description: Newest first.
          items:
            type: object
            required: [public_key, fingerprint, retired_at]
            properties:
              public_key: {type: string}
              fingerprint: {type: string}
              retired_at: {type: string, format: date-time}
    Deletion:
      type: object
      required: [id, deleted_by, deleted_at, complete]
      properties:
        id: {type: string}
        deleted_by: {type: string}
        deleted_at: {type: string, format: date-time}
        complete: {type: boolean, description: False while the trail or the blob store still has some of the run.}
    Pruning:
      type: object
      required: [dry_run, runs, workspaces, uploads, freed_bytes, complete]
      properties:
        dry_run: {type: boolean}
        runs: {type: integer, description: Runs that were erased.}
        workspaces: {type: integer, description: Runs that gave up their snapshots and uploads.}
        uploads: {type: integer, description: Uploads that no run had used.}
        freed_bytes: {type: integer, description: Of blobs. A dry run gives 0.}
        complete: {type: boolean, description: False if some blobs are left for the background.}
    DiskUsage:
      type: object
      required: [home, folders, schemas, free_bytes, advice]
      properties:
        home: {type: string}
        folders: {type: array, items: {$ref: "#/components/schemas/Size"}}
        schemas: {type: array, items: {$ref: "#/components/schemas/Size"}}
        free_bytes: {type: integer}
        advice: {type: array, items: {type: string}}
    Size:
      type: object
      required: [name, bytes]
      properties:
        name: {type: string}
        bytes: {type: integer}
    Status:
      type: object
      required: [healthy, problems, services, managers, providers]
      properties:
        healthy: {type: boolean}
        problems: {type: array, items: {type: string}}
        active_runs: {type: integer}
        frozen: {type: array, items: {$ref: "#/components/schemas/Freeze"}}
        drained: {type: array, items: {$ref: "#/components/schemas/Drain"}}
        services: {type: array, items: {type: object, properties: {service: {type: string}, node: {type: string}}}}
        managers:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/ManagerState"
              - {type: object, required: [node], properties: {node: {type: string}, drained: {type: boolean}, in_use: {type: integer}}}
        providers: {type: array, items: {$ref: "#/components/schemas/ProviderState"}}
