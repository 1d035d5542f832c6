openapi: 3.1.0
info:
  title: Surefoot studio
  version: 0.1.0
  description: >-
    The HTTP API of `surefoot studio`. `surefoot studio --json` prints its origin and token. Any request is answered
    with 403 if its Host is not the loopback or its Origin is not the studio's own, and with 401 without the token.
  license: { name: Apache-2.0, identifier: Apache-2.0 }
servers:
  - url: http://127.0.0.1:{port}/api
    variables: { port: { default: "7000", description: "The one given with --port, or else any free one." } }
security: [{ token: [] }]

paths:
  /runs:
    get:
      operationId: listRuns
      summary: Runs, newest first, each with the first 400 characters of its requirement
      parameters:
        - name: q
          in: query
          description: Words that must all occur in the id, chain, model or requirement.
          schema: { type: string, maxLength: 500 }
        - { name: state, in: query, schema: { $ref: "#/components/schemas/State" } }
        - { name: limit, in: query, schema: { type: integer, minimum: 0, maximum: 1000, default: 50 } }
        - { name: offset, in: query, schema: { type: integer, minimum: 0, default: 0 } }
      responses:
        "200":
          description: One page. `counts` is by state, over all that match `q`.
          content:
            application/json:
              schema:
                type: object
                required: [runs, total, counts]
                properties:
                  runs: { type: array, items: { $ref: "#/components/schemas/Summary" } }
                  total: { type: integer }
                  counts: { type: object, additionalProperties: { type: integer } }
        4XX: &problem { $ref: "#/components/responses/Problem" }
    post:
      operationId: startRun
      summary: Start a build or, with `repo`, a change
      description: Answers once the run is in the journal, which is after its model has loaded. The limit is 2 MiB.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              additionalProperties: false
              properties:
                text: { type: string, maxLength: 200000, description: The requirement or the request. }
                repo: { type: string, description: The folder of the project to change. }
                out: { type: string, description: A new or empty folder. }
                settings: { $ref: "#/components/schemas/Settings" }
      responses: &accepted
        "202": { $ref: "#/components/responses/Accepted" }
        4XX: *problem

  /runs/{id}:
    parameters: &run
      - { name: id, in: path, required: true, description: A run's id or a unique start of it., schema: { type: string } }
    get:
      operationId: readRun
      summary: A run with its chain's outline and all its events
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema:
                type: object
                required: [summary, phases, events]
                properties:
                  summary: { $ref: "#/components/schemas/Summary" }
                  phases:
                    type: array
                    items:
                      type: object
                      properties:
                        name: { type: string }
                        steps:
                          type: array
                          items: { type: object, properties: { name: { type: string }, kind: { type: string } } }
                  events: { type: array, items: { $ref: "#/components/schemas/Event" } }
        4XX: *problem

  /runs/{id}/events:
    parameters: *run
    get:
      operationId: followRun
      summary: Follow a run as server-sent events
      description: |
        The stream stays open while the run is running or stopped, and ends once it has finished. Each `data` is JSON.

        - `journal`: an Event. Its `id` is its `seq`; send the last one back to go on with none lost or repeated.
        - `text`: the whole text so far of each reply in flight, by key. It replaces the one before.
        - `summary`: the Summary, at first and whenever it changes.
      parameters:
        - { name: Last-Event-ID, in: header, schema: { type: integer, minimum: 0 } }
        - { name: after, in: query, description: Used without the header., schema: { type: integer, minimum: 0 } }
      responses:
        "200": { description: The stream., content: { text/event-stream: { schema: { type: string } } } }
        4XX: *problem

  /runs/{id}/stop:
    parameters: *run
    post:
      operationId: stopRun
      summary: Ask whichever process holds the run to stop it, resumably; 409 unless it is running
      responses: *accepted

  /runs/{id}/resume:
    parameters: *run
    post:
      operationId: resumeRun
      summary: Continue a run, or answer its pause; 409 unless it is stopped
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                feedback: { type: string, description: The answer to a pause. The empty string approves. }
                out: { type: string, description: Deliver to another folder. }
                settings: { $ref: "#/components/schemas/Settings" }
      responses: *accepted

  /runs/{id}/confidence:
    parameters: *run
    get:
      operationId: readConfidence
      summary: The confidence map of the delivered code, or else of the latest
      responses:
        "200":
          description: Columns are in UTF-16 from 0. A null confidence means unmeasured.
          content:
            application/json:
              schema:
                type: object
                required: [measured, files, review]
                properties:
                  measured: { type: boolean }
                  files:
                    type: array
                    items:
                      type: object
                      properties:
                        path: { type: string }
                        lines: { type: array, items: { $ref: "#/components/schemas/Line" } }
                  review:
                    description: The least sure lines, each with the columns of its least sure token.
                    type: array
                    items:
                      type: object
                      required: [path, line, text, confidence, start, end, alternatives]
        4XX: *problem

  /runs/{id}/originals:
    parameters: *run
    get:
      operationId: readOriginals
      summary: For a change, the text that each touched file had at the start
      responses:
        "200":
          description: Path to text; empty for a build.
          content: { application/json: { schema: { type: object, additionalProperties: { type: string } } } }
        4XX: *problem

  /runs/{id}/archive:
    parameters: *run
    get:
      operationId: downloadResult
      summary: The delivered files as a zip, with the patch of a change; 409 until the run has finished
      responses: &download
        "200": { description: An attachment., content: { application/octet-stream: {} } }
        4XX: *problem

  /runs/{id}/page:
    parameters: *run
    get:
      operationId: downloadPage
      summary: The page that `show --html` writes
      responses: *download

  /blobs/{hash}:
    get:
      operationId: readBlob
      summary: A file, prompt or screenshot that an event names
      parameters:
        - { name: hash, in: path, required: true, schema: { type: string, pattern: "^[0-9a-f]{64}$" } }
      responses: *download

  /starting:
    get:
      operationId: listStarting
      summary: Runs of this studio whose model is still loading
      responses:
        "200":
          description: "`progress` is null, a `notice` with a `message`, or a `progress` with `label`, `done` and `total`."
          content:
            application/json: { schema: { type: array, items: { type: object, required: [text, progress] } } }
        4XX: *problem

  /choices:
    get:
      operationId: readChoices
      summary: The shipped chains, and the model that the settings name
      responses:
        "200":
          description: A null model is the default local one.
          content:
            application/json:
              schema:
                type: object
                properties: { chains: { type: array, items: { type: string } }, model: { type: [string, "null"] } }
        4XX: *problem

  /calibration:
    get:
      operationId: listCalibration
      summary: Calibration profiles, the user's and then the shipped ones
      responses:
        "200":
          description: Each as `calibrate --export` writes it, with `shipped`.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [model, estimator, chain, subtask, labels, threshold, n, auroc, scores, shipped]
        4XX: *problem

  /evaluations:
    get:
      operationId: listEvaluations
      summary: Evaluations, newest first
      responses:
        "200":
          description: The list.
          content:
            application/json:
              schema: { type: array, items: { type: object, required: [id, createdAt, taskSets, tasks, complete, files] } }
        4XX: *problem

  /evaluations/{id}:
    get:
      operationId: readEvaluation
      summary: An evaluation's report, without the results of each task
      parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
      responses:
        "200":
          description: >-
            `charts` holds the report's charts and tables as HTML, with all text escaped. `files` names the blobs of
            report.json, report.html and results.csv.
          content:
            application/json: { schema: { type: object, required: [id, arms, comparisons, unfinished, charts, files] } }
        4XX: *problem

components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  responses:
    Accepted:
      description: The run's id. Follow it to see what comes of the request.
      content:
        application/json: { schema: { type: object, required: [run], properties: { run: { type: string } } } }
    Problem:
      description: 400 bad input, 401 token, 403 Host or Origin, 404 not found, 409 wrong state, 413 too large.
      content:
        application/json:
          schema: { type: object, required: [error], properties: { error: { $ref: "#/components/schemas/Cause" } } }
  schemas:
    State: { enum: [running, waiting, stopped, passed, unproven, failed] }
    Cause:
      type: object
      required: [kind, message]
      properties: { kind: { type: string }, message: { type: string }, hint: { type: string } }
    Settings:
      description: As in docs/settings.md. The others, such as the sandbox and a model's address, cannot be set here.
      type: object
      additionalProperties: false
      properties:
        model: { type: string }
        chain: { type: string }
        language: { type: string }
        testCmd: { type: string }
        install: { type: boolean }
        interactive: { type: boolean }
        seed: { type: [integer, string] }
        maxCost: { type: [number, string] }
        maxTokens: { type: [integer, string] }
        maxTime: { type: [string, number], description: "A duration such as 10m, or milliseconds." }
    Summary:
      type: object
      required: [run, status, verdict, out, usage, requirement, chain, model, startedAt, durationMs, stop]
      properties:
        run: { type: string }
        status: { enum: [running, stopped, finished] }
        verdict: { enum: [passed, unproven, failed, null] }
        out: { type: string }
        usage:
          type: object
          properties:
            calls: { type: integer }
            promptTokens: { type: integer }
            completionTokens: { type: integer }
            cachedTokens: { type: integer }
            costUsd: { type: [number, "null"], description: Null where a price is unknown. }
            estimated: { type: boolean }
        requirement: { type: string }
        chain: { type: string }
        model: { type: string }
        startedAt: { type: string, format: date-time }
        durationMs: { type: number }
        stop: { oneOf: [{ $ref: "#/components/schemas/Cause" }, { type: "null" }] }
    Event:
      description: An event of the journal (docs/journal.md). Its other fields follow from its `type`.
      type: object
      required: [type, seq, at]
      properties:
        type: { type: string }
        seq: { type: integer, minimum: 1 }
        at: { type: integer, description: Milliseconds since the epoch. }
        candidate: { type: string, description: "On a `revision`: the hash by which `candidate` events name it." }
    Line:
      type: object
      properties:
        text: { type: string }
        confidence: { type: [number, "null"] }
        reply: { type: [string, "null"], description: The key of the reply that first wrote it. }
        tokens:
          type: array
          items:
            type: object
            properties:
              start: { type: integer }
              end: { type: integer }
              probability: { type: number }
              harmless: { type: boolean, description: Doubt here does not count against the line. }
              alternatives:
                type: array
                items: { type: object, properties: { text: { type: string }, probability: { type: number } } }
