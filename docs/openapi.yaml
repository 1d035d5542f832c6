# Written by "npm run openapi" from src/apps/studio/api.ts.
openapi: 3.1.0
info:
  title: Surefoot studio
  version: 0.1.0
  description: The HTTP API of `surefoot studio`. `surefoot studio --json` prints its origin and token. Any request is
    answered with 403 if its Host is not the loopback or its Origin is not the studio's own, and with 401 without the
    token. A run's `id` may be cut to any unique start.
  license:
    name: Apache-2.0
    identifier: Apache-2.0
servers:
  - url: http://127.0.0.1:{port}/api
    variables:
      port:
        default: "7000"
        description: The one given with --port, or else any free one.
security:
  - token: []
paths:
  /runs:
    get:
      operationId: listRuns
      summary: Runs, newest first, each with the first 400 characters of its requirement
      parameters:
        - name: q
          in: query
          schema:
            default: ""
            description: Words that must all occur in the id, chain, model, folder or requirement.
            type: string
            maxLength: 500
        - name: by
          in: query
          schema:
            default: run
            description: "`project` gives each conversation once: its latest run, with the first one's requirement and the totals of
              all."
            type: string
            enum:
              - run
              - project
        - name: state
          in: query
          schema:
            type: string
            enum:
              - running
              - waiting
              - stopped
              - passed
              - unproven
              - failed
        - name: limit
          in: query
          schema:
            default: 50
            type: integer
            minimum: 0
            maximum: 1000
        - name: offset
          in: query
          schema:
            default: 0
            type: integer
            minimum: 0
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  runs:
                    type: array
                    items:
                      $ref: "#/components/schemas/Summary"
                  total:
                    type: number
                  counts:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties:
                      type: number
                    description: By state, over all that match `q`.
                required:
                  - runs
                  - total
                  - counts
        4XX:
          $ref: "#/components/responses/Problem"
    post:
      operationId: startRun
      summary: Start a build or, with `repo` or `after`, a change
      description: Answers once the run is in the journal, which is after its model has loaded. The limit is 2 MiB.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                text:
                  type: string
                  description: The requirement or the request, of at most 200,000 characters.
                repo:
                  description: The folder of the project to change.
                  type: string
                  minLength: 1
                after:
                  description: A finished run that the request goes on from.
                  type: string
                  minLength: 1
                intent:
                  default: change
                  description: With `repo` or `after`. A `question` is answered; `confirm` keeps an example that is met already as a test.
                  type: string
                  enum:
                    - change
                    - question
                    - confirm
                attach:
                  description: The ids of uploads.
                  type: array
                  items:
                    type: string
                out:
                  description: A new or empty folder.
                  type: string
                  minLength: 1
                attended:
                  description: Pause for a role's question, instead of ending with it.
                  type: boolean
                settings:
                  $ref: "#/components/schemas/Settings"
              required:
                - text
              additionalProperties: false
      responses:
        "202":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  run:
                    type: string
                required:
                  - run
                description: The run's id. Follow it to see what comes of the request.
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}:
    get:
      operationId: readRun
      summary: A run with its chain's outline and all its events
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  summary:
                    $ref: "#/components/schemas/Summary"
                  phases:
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          type: string
                        steps:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                              kind:
                                type: string
                            required:
                              - name
                              - kind
                      required:
                        - name
                        - steps
                  events:
                    type: array
                    items:
                      $ref: "#/components/schemas/Event"
                required:
                  - summary
                  - phases
                  - events
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/updates:
    get:
      operationId: readUpdates
      summary: What has happened in a run since the event `after`
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: after
          in: query
          schema:
            default: 0
            type: integer
            minimum: 0
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  summary:
                    $ref: "#/components/schemas/Summary"
                  events:
                    type: array
                    items:
                      $ref: "#/components/schemas/Event"
                  texts:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties:
                      type: string
                    description: The text so far of each reply in flight, by key.
                required:
                  - summary
                  - events
                  - texts
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/events:
    get:
      operationId: followRun
      summary: Follow a run as server-sent events
      description: |-
        The stream stays open while the run is running or stopped, and ends once it has finished. Each `data` is JSON.

        - `journal`: an Event. Its `id` is its `seq`; send the last one back to go on with none lost or repeated.
        - `text`: the whole text so far of each reply in flight, by key. It replaces the one before.
        - `summary`: the Summary, at first and whenever it changes.
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: after
          in: query
          schema:
            default: 0
            description: Used without the header.
            type: integer
            minimum: 0
        - name: Last-Event-ID
          in: header
          schema:
            type: integer
            minimum: 0
      responses:
        "200":
          description: Done.
          content:
            text/event-stream: {}
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/stop:
    post:
      operationId: stopRun
      summary: Ask whichever process holds the run to stop it, resumably, or cancel its wait for a person; otherwise 409
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "202":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  run:
                    type: string
                required:
                  - run
                description: The run's id. Follow it to see what comes of the request.
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/resume:
    post:
      operationId: resumeRun
      summary: Continue a run, or answer its pause; 409 unless it is stopped
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                feedback:
                  description: The answer to a pause. The empty string approves.
                  type: string
                out:
                  description: Deliver to another folder.
                  type: string
                  minLength: 1
                attended:
                  description: Pause for a role's question, instead of ending with it.
                  type: boolean
                settings:
                  $ref: "#/components/schemas/Settings"
              additionalProperties: false
      responses:
        "202":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  run:
                    type: string
                required:
                  - run
                description: The run's id. Follow it to see what comes of the request.
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/conversation:
    get:
      operationId: readConversation
      summary: The conversation that a run is a turn of, oldest first
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  folder:
                    type: string
                  turns:
                    type: array
                    items:
                      type: object
                      properties:
                        summary:
                          $ref: "#/components/schemas/Summary"
                        attachments:
                          type: array
                          items:
                            type: string
                        feedback:
                          type: array
                          items:
                            type: string
                        asked:
                          type: object
                          properties:
                            question:
                              type: string
                          required:
                            - question
                        reason:
                          type: string
                        answer:
                          type: string
                        files:
                          type: number
                        can:
                          type: object
                          properties:
                            apply:
                              type: boolean
                            undo:
                              type: boolean
                            download:
                              type: boolean
                          required:
                            - apply
                            - undo
                            - download
                      required:
                        - summary
                        - attachments
                        - feedback
                        - files
                        - can
                  continues:
                    type: boolean
                required:
                  - folder
                  - turns
                  - continues
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/undo:
    post:
      operationId: undoTurn
      summary: Take a run's change back, and keep what was done since
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  run:
                    type: string
                  message:
                    type: string
                required:
                  - run
                  - message
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/apply:
    post:
      operationId: applyTurn
      summary: Write a change that is on a branch or in a patch into the project's folder
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  run:
                    type: string
                  message:
                    type: string
                required:
                  - run
                  - message
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/app:
    get:
      operationId: hasApp
      summary: Whether the run left a page or a server that can be started
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  runs:
                    type: boolean
                required:
                  - runs
        4XX:
          $ref: "#/components/responses/Problem"
    post:
      operationId: startApp
      summary: Start that page or server in the sandbox
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: at
          in: query
          schema:
            default: run
            description: "The project as the run left it, or as it is now: with later turns, undos and the user's own edits."
            type: string
            enum:
              - run
              - now
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  path:
                    type: string
                required:
                  - id
                  - path
                description: It answers at `http://ID.localhost:PORT/PATH`, on the studio's port.
        4XX:
          $ref: "#/components/responses/Problem"
  /apps/{app}/stop:
    post:
      operationId: stopApp
      summary: Stop a running app, and throw its data away
      parameters:
        - name: app
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties: {}
        4XX:
          $ref: "#/components/responses/Problem"
  /uploads:
    post:
      operationId: upload
      summary: Hold a file of up to 20 MiB in memory for ten minutes, to be attached to a request
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name:
                  type: string
                  minLength: 1
                base64:
                  type: string
              required:
                - name
                - base64
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                required:
                  - id
        4XX:
          $ref: "#/components/responses/Problem"
  /keys:
    post:
      operationId: setKey
      summary: Use this key for runs that start or resume in this studio. It is stored nowhere
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                variable:
                  type: string
                  pattern: ^[A-Z_]+_API_KEY$
                value:
                  type: string
                  minLength: 1
              required:
                - variable
                - value
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties: {}
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/confidence:
    get:
      operationId: readConfidence
      summary: The confidence map of the delivered code, or else of the latest
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  measured:
                    type: boolean
                  files:
                    type: array
                    items:
                      type: object
                      properties:
                        path:
                          type: string
                        lines:
                          type: array
                          items:
                            type: object
                            properties:
                              text:
                                type: string
                              confidence:
                                description: Null means unmeasured.
                                type:
                                  - number
                                  - "null"
                              reply:
                                description: The key of the reply that first wrote it.
                                type:
                                  - string
                                  - "null"
                              tokens:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    start:
                                      type: number
                                    end:
                                      type: number
                                    probability:
                                      type: number
                                    harmless:
                                      description: Doubt here does not count against the line.
                                      type: boolean
                                    alternatives:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          text:
                                            type: string
                                          probability:
                                            type: number
                                        required:
                                          - text
                                          - probability
                                  required:
                                    - start
                                    - end
                                    - probability
                                    - alternatives
                            required:
                              - text
                              - confidence
                              - reply
                              - tokens
                      required:
                        - path
                        - lines
                  review:
                    type: array
                    items:
                      type: object
                      properties:
                        path:
                          type: string
                        line:
                          type: number
                        text:
                          type: string
                        confidence:
                          type: number
                        start:
                          type: number
                        end:
                          type: number
                        alternatives:
                          type: array
                          items:
                            type: object
                            properties:
                              text:
                                type: string
                              probability:
                                type: number
                            required:
                              - text
                              - probability
                      required:
                        - path
                        - line
                        - text
                        - confidence
                        - start
                        - end
                        - alternatives
                    description: The least sure lines, each with the columns of its least sure token.
                required:
                  - measured
                  - files
                  - review
                description: Columns are in UTF-16 from 0.
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/originals:
    get:
      operationId: readOriginals
      summary: For a change, the text that each touched file had at the start
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                propertyNames:
                  type: string
                additionalProperties:
                  type: string
                description: Path to text; empty for a build.
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/archive:
    get:
      operationId: downloadResult
      summary: The whole project as a zip, with the patch of a change; 409 until the run has finished
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: at
          in: query
          schema:
            default: run
            description: "The project as the run left it, or as it is now: with later turns, undos and the user's own edits."
            type: string
            enum:
              - run
              - now
      responses:
        "200":
          description: Done.
          content:
            application/octet-stream: {}
        4XX:
          $ref: "#/components/responses/Problem"
  /runs/{id}/page:
    get:
      operationId: downloadPage
      summary: The page that `show --html` writes
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/octet-stream: {}
        4XX:
          $ref: "#/components/responses/Problem"
  /blobs/{hash}:
    get:
      operationId: readBlob
      summary: A file, prompt or screenshot that an event names
      parameters:
        - name: hash
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/octet-stream: {}
        4XX:
          $ref: "#/components/responses/Problem"
  /starting:
    get:
      operationId: listStarting
      summary: Runs of this studio whose model is still loading
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    text:
                      type: string
                    progress:
                      anyOf:
                        - anyOf:
                            - type: object
                              properties:
                                type:
                                  type: string
                                  const: notice
                                message:
                                  type: string
                              required:
                                - type
                                - message
                            - type: object
                              properties:
                                type:
                                  type: string
                                  const: progress
                                label:
                                  type: string
                                done:
                                  type: number
                                total:
                                  type: number
                              required:
                                - type
                                - label
                                - done
                                - total
                        - type: "null"
                  required:
                    - text
                    - progress
        4XX:
          $ref: "#/components/responses/Problem"
  /choices:
    get:
      operationId: readChoices
      summary: What the form for a new run offers
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  chains:
                    type: array
                    items:
                      type: string
                  fitting:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                          description:
                            type: string
                        required:
                          - name
                          - description
                    description: For `build` and `change`.
                  model:
                    description: Null is the default local model.
                    type:
                      - string
                      - "null"
                  folder:
                    type: string
                    description: The project around the folder where the studio was started.
                  notices:
                    type: array
                    items:
                      type: string
                    description: What was ignored in that folder's settings.
                required:
                  - chains
                  - fitting
                  - model
                  - folder
                  - notices
        4XX:
          $ref: "#/components/responses/Problem"
  /calibration:
    get:
      operationId: listCalibration
      summary: Calibration profiles, first those that the gate uses
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    model:
                      type: string
                    estimator:
                      type: string
                    chain:
                      type: string
                    subtask:
                      type: string
                    threshold:
                      type: number
                    shipped:
                      type: boolean
                  required:
                    - model
                    - estimator
                    - chain
                    - subtask
                    - threshold
                    - shipped
                description: Each as `calibrate --export` writes it, with `shipped` and `inUse`.
        4XX:
          $ref: "#/components/responses/Problem"
  /evaluations:
    get:
      operationId: listEvaluations
      summary: Evaluations, newest first
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    id:
                      type: string
                    createdAt:
                      type: string
                    taskSets:
                      type: array
                      items:
                        type: string
                    tasks:
                      type: number
                    complete:
                      type: boolean
                    files:
                      type: object
                      propertyNames:
                        type: string
                      additionalProperties:
                        type: string
                      description: The blobs of report.json, report.html and results.csv.
                  required:
                    - id
                    - createdAt
                    - taskSets
                    - tasks
                    - complete
                    - files
        4XX:
          $ref: "#/components/responses/Problem"
  /evaluations/{id}:
    get:
      operationId: readEvaluation
      summary: An evaluation's report, without the results of each task
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  createdAt:
                    type: string
                  taskSets:
                    type: array
                    items:
                      type: string
                  tasks:
                    type: number
                  complete:
                    type: boolean
                  files:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties:
                      type: string
                    description: The blobs of report.json, report.html and results.csv.
                  arms:
                    type: array
                    items: {}
                  comparisons:
                    type: array
                    items: {}
                  unfinished:
                    type: array
                    items: {}
                  charts:
                    type: string
                    description: The report's charts and tables as HTML, with all text escaped.
                required:
                  - id
                  - createdAt
                  - taskSets
                  - tasks
                  - complete
                  - files
                  - arms
                  - comparisons
                  - unfinished
                  - charts
        4XX:
          $ref: "#/components/responses/Problem"
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
  responses:
    Problem:
      description: 400 bad input, 401 token, 403 Host or Origin, 404 not found, 409 wrong state, 413 too large.
      content:
        application/json:
          schema:
            type: object
            properties:
              error:
                $ref: "#/components/schemas/Cause"
            required:
              - error
  schemas:
    Summary:
      type: object
      properties:
        run:
          type: string
        status:
          type: string
          enum:
            - running
            - stopped
            - finished
        verdict:
          anyOf:
            - type: string
              enum:
                - passed
                - unproven
                - failed
            - type: "null"
        out:
          type: string
        usage:
          type: object
          properties:
            calls:
              type: number
            promptTokens:
              type: number
            completionTokens:
              type: number
            cachedTokens:
              type: number
            costUsd:
              description: Null where a price is unknown.
              type:
                - number
                - "null"
            estimated:
              type: boolean
          required:
            - calls
            - promptTokens
            - completionTokens
            - cachedTokens
            - costUsd
            - estimated
        requirement:
          type: string
        chain:
          type: string
        model:
          type: string
        startedAt:
          type: string
          description: ISO 8601.
        durationMs:
          type: number
        stop:
          anyOf:
            - $ref: "#/components/schemas/Cause"
            - type: "null"
        repo:
          description: The existing project that it works on.
          type: string
        first:
          description: The first run of its conversation, if that is another.
          type: string
        undone:
          type: boolean
        applied:
          type: boolean
      required:
        - run
        - status
        - verdict
        - out
        - usage
        - requirement
        - chain
        - model
        - startedAt
        - durationMs
        - stop
    Cause:
      type: object
      properties:
        kind:
          type: string
        message:
          type: string
        hint:
          type: string
        keyVariable:
          type: string
      required:
        - kind
        - message
    Settings:
      type: object
      properties:
        model:
          type: string
          minLength: 1
        chain:
          type: string
          minLength: 1
        language:
          type: string
          minLength: 1
        testCmd:
          type: string
          minLength: 1
        install:
          type: boolean
        interactive:
          type: boolean
        seed:
          type:
            - string
            - number
        maxCost:
          type:
            - string
            - number
        maxTokens:
          type:
            - string
            - number
        maxTime:
          description: A duration such as 10m, or milliseconds.
          type:
            - string
            - number
      additionalProperties: false
      description: As in docs/reference.md. The others, such as the sandbox and a model's address, cannot be set here.
    Event:
      type: object
      properties:
        type:
          type: string
        seq:
          type: number
        at:
          type: number
          description: Milliseconds since the epoch.
        candidate:
          description: "On a `revision`: the hash by which `candidate` events name it."
          type: string
      required:
        - type
        - seq
        - at
      description: An event of the journal (docs/formats.md). Its other fields follow from its `type`.
