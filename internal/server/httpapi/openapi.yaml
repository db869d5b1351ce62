openapi: 3.1.0
info:
  title: darn
  version: "1"
  description: |
    Search one workspace, and run tasks and chats in it. Paths are relative to the workspace, and lines count from 1.
    Objects may gain fields, and streams new events.

    Any operation may answer 401 (no valid token) or 403 (a Host or Origin that is not the server's own).
    One with a body may answer 413 (over 2 MiB, or a text over 256 KiB).
servers:
  - url: http://127.0.0.1:8000
security:
  - token: []

paths:
  /openapi.yaml:
    get:
      operationId: describe
      summary: This file
      responses:
        "200": { description: This file, content: { application/yaml: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/search:
    get:
      operationId: search
      summary: What `darn search --json` prints
      parameters:
        - { name: query, in: query, required: true, schema: { type: string } }
        - { name: regex, in: query, description: "List the lines that match, unranked", schema: { type: boolean } }
        - { name: explain, in: query, description: Add each result's signals, schema: { type: boolean } }
        - $ref: "#/components/parameters/Path"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Kind"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": { description: Best first, content: { application/json: { schema: { $ref: "#/components/schemas/Results" } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/symbols:
    get:
      operationId: symbols
      summary: What `darn symbols --json` prints
      parameters:
        - { name: name, in: query, description: "Part of a name, in any case", schema: { type: string } }
        - { name: exact, in: query, description: Match the name whole and in its case, schema: { type: boolean } }
        - { name: refs, in: query, description: List the lines that use this name instead, schema: { type: string } }
        - $ref: "#/components/parameters/Path"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Kind"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": { description: Symbols or references, content: { application/json: { schema: { $ref: "#/components/schemas/Symbols" } } } }
        default: { $ref: "#/components/responses/Error" }

  /v1/tasks:
    post:
      operationId: startTask
      summary: Queue a task
      description: 429 if 200 jobs are unfinished.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [task]
              properties:
                task: { type: string }
                dry_run: { type: boolean, description: Roll back even a change that passes }
                review: { type: boolean, description: Ask before the plan runs and before the change is kept }
      responses:
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Error" }
  /v1/chats:
    post:
      operationId: startChat
      summary: Start a chat
      description: Its options take effect with the first message, whose job reports a wrong one.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                yolo: { type: boolean, description: Edit and run commands without asking; the sandbox stays }
                allow: { $ref: "#/components/schemas/Strings", description: Run simple commands that start with these words without asking }
                tools: { $ref: "#/components/schemas/Strings", description: More tool sets }
                resume: { type: string, description: "A chat's `saved`, or `latest`" }
      responses:
        "201": { $ref: "#/components/responses/Chat" }
        default: { $ref: "#/components/responses/Error" }
  /v1/chats/{id}:
    parameters: [$ref: "#/components/parameters/ID"]
    get:
      operationId: showChat
      summary: A chat as of its last finished turn
      responses:
        "200": { $ref: "#/components/responses/Chat" }
        default: { $ref: "#/components/responses/Error" }
  /v1/chats/{id}/messages:
    parameters: [$ref: "#/components/parameters/ID"]
    post:
      operationId: sendMessage
      summary: Queue a turn
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [text], properties: { text: { type: string } } }
      responses:
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Error" }

  /v1/jobs:
    get:
      operationId: listJobs
      summary: The latest 200 tasks and turns
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema: { type: object, required: [jobs], properties: { jobs: { type: array, items: { $ref: "#/components/schemas/Job" } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/jobs/{id}:
    parameters: [$ref: "#/components/parameters/ID"]
    get:
      operationId: showJob
      summary: A job
      parameters:
        - { name: wait, in: query, description: Reply only once it has ended or asks something, schema: { type: boolean } }
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Error" }
  /v1/jobs/{id}/events:
    parameters: [$ref: "#/components/parameters/ID"]
    get:
      operationId: streamEvents
      summary: A job's events, from its start to its end
      description: |
        Server-sent events, with ids that count from 1. The schema Events gives the data for each name.
        A `job` event follows each change of state, and one ends the stream.
      parameters:
        - { name: Last-Event-ID, in: header, description: Send only the events after this one, schema: { type: integer } }
      responses:
        "200": { description: The stream, content: { text/event-stream: { schema: { type: string } } } }
        "204": { description: "The job has ended, and no events are left" }
        default: { $ref: "#/components/responses/Error" }
  /v1/jobs/{id}/answer:
    parameters: [$ref: "#/components/parameters/ID"]
    post:
      operationId: answer
      summary: Answer a job's request
      description: 409 unless the job waits for an answer to the request with this number.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [number]
              properties:
                number: { type: integer }
                "yes": { type: boolean }
                always: { type: boolean, description: "With yes: do not ask again in this chat, within the request's scope" }
                text: { type: string, description: "The answer to a question, or what to do instead" }
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Error" }
  /v1/jobs/{id}/cancel:
    parameters: [$ref: "#/components/parameters/ID"]
    post:
      operationId: cancel
      summary: Cancel a job, and reply once it is rolled back
      description: A job that has ended stays as it is.
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Error" }

  /v1/runs:
    get:
      operationId: listRuns
      summary: What `darn runs --json` prints
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema: { type: object, required: [runs], properties: { runs: { type: array, items: { $ref: "#/components/schemas/Run" } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/runs/{id}/report:
    parameters: [$ref: "#/components/parameters/ID"]
    get:
      operationId: showReport
      summary: A run's report
      responses:
        "200": { description: The report, content: { text/markdown: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/runs/{id}/diff:
    parameters: [$ref: "#/components/parameters/ID"]
    get:
      operationId: showDiff
      summary: What a run left changed
      responses:
        "200": { description: A patch for `git apply`, content: { text/x-diff: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/runs/{id}/undo:
    parameters: [$ref: "#/components/parameters/ID"]
    post:
      operationId: undo
      summary: Take back a run's changes
      description: 409 while a job is unfinished, or if a file has changed since the run.
      responses:
        "200": { description: "The undo, which is a run too", content: { application/json: { schema: { $ref: "#/components/schemas/Run" } } } }
        default: { $ref: "#/components/responses/Error" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer }

  parameters:
    ID: { name: id, in: path, required: true, schema: { type: string } }
    Path: { name: path, in: query, description: "Only this folder, file or glob", schema: { type: string } }
    Language: { name: language, in: query, description: Such as go or python, schema: { type: string } }
    Kind: { name: kind, in: query, description: "Such as function, class or route", schema: { type: string } }
    Limit:
      name: limit
      in: query
      description: By default 10 for a ranked search, else 200
      schema: { type: integer, minimum: 1, maximum: 100000 }

  responses:
    Job: { description: The job, content: { application/json: { schema: { $ref: "#/components/schemas/Job" } } } }
    Chat: { description: The chat, content: { application/json: { schema: { $ref: "#/components/schemas/Chat" } } } }
    Error:
      description: What failed, why, and what to do
      content:
        application/json:
          schema: { type: object, required: [error], properties: { error: { type: string } } }

  schemas:
    Strings: { type: array, items: { type: string } }
    Results:
      type: object
      required: [results]
      properties:
        truncated: { type: boolean, description: More lines match than the limit }
        results:
          type: array
          items:
            type: object
            required: [path, start_line, end_line, symbol, kind, score, line, snippet]
            properties:
              path: { type: string }
              start_line: { type: integer }
              end_line: { type: integer }
              symbol: { type: string }
              parent: { type: string }
              kind: { type: string }
              score: { type: number }
              line: { type: integer, description: The snippet's }
              snippet: { type: string }
              signals:
                type: array
                items: { type: object, properties: { name: { type: string }, share: { type: number } } }
    Symbols:
      type: object
      properties:
        truncated: { type: boolean, description: There are more than the limit }
        symbols:
          type: array
          items:
            type: object
            required: [path, name, kind, start_line, end_line, signature]
            properties:
              path: { type: string }
              name: { type: string }
              parent: { type: string }
              kind: { type: string }
              start_line: { type: integer }
              end_line: { type: integer }
              signature: { type: string }
        references:
          type: array
          items:
            type: object
            required: [path, line, symbol, text]
            properties: { path: { type: string }, line: { type: integer }, symbol: { type: string }, text: { type: string } }
    Chat:
      type: object
      required: [id, messages]
      properties:
        id: { type: string }
        saved: { type: string, description: "For `resume` and `darn chat --resume`; it outlasts the server" }
        messages:
          type: array
          items: { type: object, required: [role, text], properties: { role: { enum: [user, assistant] }, text: { type: string } } }
    Job:
      type: object
      required: [id, state]
      properties:
        id: { type: string }
        chat: { type: string }
        state: { enum: [queued, running, waiting, done, failed, cancelled] }
        request: { $ref: "#/components/schemas/Request" }
        outcome: { $ref: "#/components/schemas/Outcome" }
        error: { type: string }
        turn:
          type: object
          required: [answer, tool_calls, usage]
          properties:
            answer: { type: string }
            stopped: { type: string, description: Why the turn was cut off }
            tool_calls: { type: integer }
            usage: { $ref: "#/components/schemas/Usage" }
    Request:
      type: object
      description: What a waiting job asks. It holds up the queue until it is answered or cancelled.
      required: [number, kind, title]
      properties:
        number: { type: integer }
        kind: { enum: [edit, command, use, outside, keep, question, plan, diff] }
        title: { type: string }
        detail: { type: string, description: "The diff, command, arguments, failure or steps" }
        call: { type: string, description: The id of the tool call that it is for }
        scope: { type: string, description: What `always` would allow }
        path: { type: string }
        before: { type: string }
        after: { type: string }
    Outcome:
      type: object
      description: What `darn run --json` prints. A turn has one if it changed a file or ran a command.
      required: [run, status, reason, report, files, attempts, usage]
      properties:
        run: { type: string }
        status: { enum: [passed, unverified, answered, failed, failing] }
        reason: { type: string }
        answer: { type: string }
        report: { type: string }
        files: { $ref: "#/components/schemas/Strings" }
        diff: { type: string }
        dry_run: { type: boolean }
        attempts: { type: integer }
        candidates: { type: integer }
        usage: { $ref: "#/components/schemas/Usage" }
        fixed: { $ref: "#/components/schemas/Strings" }
        pre_existing: { $ref: "#/components/schemas/Strings" }
        caveats: { $ref: "#/components/schemas/Strings" }
        touched: { $ref: "#/components/schemas/Strings", description: Other files that changed while the checks ran }
        kept: { $ref: "#/components/schemas/Kept" }
    Usage:
      type: object
      required: [calls, prompt_tokens, completion_tokens]
      properties: { calls: { type: integer }, prompt_tokens: { type: integer }, completion_tokens: { type: integer } }
    Kept:
      type: array
      description: Files of which both versions were kept
      items: { type: object, required: [path, why], properties: { path: { type: string }, copy: { type: string }, why: { type: string } } }
    Run:
      type: object
      required: [id, task, status, started, files]
      properties:
        format: { type: integer }
        id: { type: string }
        task: { type: string }
        status: { type: string }
        started: { type: string, format: date-time }
        finished: { type: string, format: date-time }
        files: { type: [array, "null"], items: { type: string } }
        touched: { $ref: "#/components/schemas/Strings" }
        report: { type: string }
        kept: { $ref: "#/components/schemas/Kept" }
        undoes: { type: string }
        undone_by: { type: string }
    Step:
      type: object
      required: [action]
      properties:
        action: { enum: [create, edit, delete, rename, run] }
        path: { type: string }
        to: { type: string }
        symbol: { type: string }
        detail: { type: string }
        command: { type: string }
    Events:
      type: object
      description: The data of each event, under its name
      properties:
        job: { $ref: "#/components/schemas/Job" }
        outcome: { $ref: "#/components/schemas/Outcome" }
        started: { type: object, properties: { run: { type: string }, task: { type: string } } }
        stage: { type: object, properties: { name: { type: string }, detail: { type: string } } }
        note: { type: object, properties: { text: { type: string } } }
        indexing: { type: object, properties: { done: { type: integer }, total: { type: integer } } }
        retrieved:
          type: object
          properties:
            budget: { type: integer }
            snippets:
              type: array
              items:
                type: object
                properties:
                  { path: { type: string }, symbol: { type: string }, start_line: { type: integer }, end_line: { type: integer }, why: { type: string } }
        planned:
          type: object
          properties: { summary: { type: string }, task: { type: string }, steps: { type: array, items: { $ref: "#/components/schemas/Step" } } }
        stepped: { type: object, properties: { index: { type: integer, description: From 0 }, step: { $ref: "#/components/schemas/Step" } } }
        asked: { type: object, properties: { model: { type: string } } }
        delta: { type: object, description: A piece of the model's raw reply, properties: { text: { type: string }, thinking: { type: string } } }
        replied:
          type: object
          properties: { model: { type: string }, prompt_tokens: { type: integer }, completion_tokens: { type: integer }, seconds: { type: number } }
        checking: { type: object, properties: { kind: { type: string }, command: { type: string } } }
        output: { type: object, properties: { line: { type: string } } }
        checked:
          type: object
          properties:
            kind: { type: string }
            command: { type: string }
            status: { enum: [passed, failed, no tests ran, timed out, could not run] }
            baseline: { type: boolean, description: It ran before any change }
            seconds: { type: number }
            failures:
              type: array
              items: { type: object, properties: { test: { type: string }, path: { type: string }, line: { type: integer }, message: { type: string } } }
        tried:
          type: object
          description: A candidate change, and why it was not kept
          properties: { round: { type: integer }, target: { type: string }, diff: { type: string }, problem: { type: string } }
        said: { type: object, description: A piece of a chat's answer, properties: { text: { type: string }, worker: { type: string } } }
        calling: { type: object, properties: { id: { type: string }, tool: { type: string }, arguments: {}, worker: { type: string } } }
        called:
          type: object
          properties: { id: { type: string }, tool: { type: string }, result: { type: string }, failed: { type: boolean }, seconds: { type: number } }
