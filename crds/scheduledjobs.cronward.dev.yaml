# Generated from core/resource by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scheduledjobs.cronward.dev
spec:
  group: cronward.dev
  scope: Namespaced
  names:
    kind: ScheduledJob
    plural: scheduledjobs
    singular: scheduledjob
    shortNames:
      - sj
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Schedule
          type: string
          jsonPath: .spec.schedule
        - name: Zone
          type: string
          jsonPath: .spec.timeZone
        - name: State
          type: string
          jsonPath: .status.state
        - name: Last verdict
          type: string
          jsonPath: .status.runs[0].verdict
        - name: Next run
          type: string
          jsonPath: .status.nextRunTime
        - name: Running
          type: date
          jsonPath: .status.active[?(@.startTime)].startTime
        - name: After
          type: string
          jsonPath: .spec.after
          priority: 1
        - name: Observes
          type: string
          jsonPath: .status.observed.schedule
          priority: 1
        - name: Pool
          type: string
          jsonPath: .spec.pool.name
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A recurring job. cronward keeps a CronJob for it, records how each run ends, and tells people.
          type: object
          required:
            - spec
          x-kubernetes-validations:
            - rule: "!has(self.spec.after) || !(self.metadata.name in self.spec.after)"
              message: "a job cannot run after itself: remove its own name"
              fieldPath: .spec.after
          properties:
            spec:
              description: What to run, when, and whom to tell.
              type: object
              properties:
                schedule:
                  type: string
                  minLength: 1
                  maxLength: 1024
                  description: "When to run: a five-field cron expression, a macro such as @daily, or one of everyMinute,
                    everyFiveMinutes, everyTenMinutes, everyFifteenMinutes, everyHalfHour and everyHour. For several, up
                    to 20, write one on each line. With `manual` it runs only when triggered."
                timeZone:
                  default: UTC
                  type: string
                  maxLength: 64
                  description: The IANA time zone of the schedule, such as Europe/Berlin.
                except:
                  maxItems: 50
                  type: array
                  items:
                    type: object
                    properties:
                      calendar:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The name of a Calendar in the job's namespace, or else in cronward's.
                      during:
                        type: string
                        minLength: 1
                        maxLength: 256
                        description: A cron expression. The job does not run in the minutes that it matches.
                      date:
                        type: string
                        maxLength: 10
                        description: A day such as 2027-01-01, in the job's zone.
                        format: date
                      to:
                        type: string
                        maxLength: 10
                        description: With this it is a range, which includes this day.
                        format: date
                      name:
                        description: A name for this date or during, which the verdict of a skipped run shows. A Calendar names its own days.
                        type: string
                        maxLength: 200
                    x-kubernetes-validations:
                      - rule: "!has(self.to) || !has(self.date) || self.to >= self.date"
                        message: "the range is reversed: to is before date. Swap them"
                  description: When not to run. Each entry has one of calendar, during and date.
                whenExcepted:
                  type: string
                  enum:
                    - Skip
                    - NextDay
                    - PreviousDay
                  description: What happens to a run that is due at a time in except. Skip, the default, skips it. NextDay and PreviousDay
                    move it to the same local time on the nearest allowed day.
                notBefore:
                  type: string
                  minLength: 1
                  maxLength: 64
                  description: The first date or time at which the job is due.
                notAfter:
                  type: string
                  minLength: 1
                  maxLength: 64
                  description: The last date or time at which the job is due. After it, its state is Ended.
                after:
                  minItems: 1
                  maxItems: 10
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                  description: "In place of a schedule: the names of up to 10 jobs of the namespace. This job runs once they have all
                    ended, as runIf says."
                runIf:
                  type: string
                  enum:
                    - Succeeded
                    - Failed
                    - Finished
                  description: "With after: Succeeded, the default, runs this job if all of those succeeded, Failed if one failed, and
                    Finished in either case."
                observe:
                  type: boolean
                  description: "In place of a schedule: watches the CronJob of the same name, and never writes to it, its Jobs or its
                    pods. The only other fields allowed are email, emailOnFailure, alerts and keep."
                job:
                  type: string
                  maxLength: 253
                  pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]*$
                  description: The name of a job that is written as code, in bundle or in image. `http` is built in, and calls
                    payload.url.
                payload:
                  description: Any JSON value of at most 64 KB for the job. Commands find it in CRONWARD_PAYLOAD. Not for secrets.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                bundle:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                  description: The ConfigMap that holds the job's code, as `cronward apply` makes it.
                command:
                  minItems: 1
                  type: array
                  items:
                    type: string
                  description: The program and its arguments, with no shell around them. Without an image it runs on cronward's own, which
                    has Node and sh.
                script:
                  type: string
                  minLength: 1
                  description: "A script of at most 64 KB, run by its #! line or else with sh. It arrives as written. Without an image it
                    runs on cronward's own. Not for secrets."
                args:
                  type: array
                  items:
                    type: string
                  description: Further arguments for the command, the script or the image's entry point.
                image:
                  type: string
                  minLength: 1
                  description: The image to run as it is. With `job`, an image built from cronward-runner that holds the code.
                lock:
                  default: true
                  type: boolean
                  description: With true, a run never starts while another with the same lock is going. With false, runs may overlap.
                lockName:
                  type: string
                  minLength: 1
                  maxLength: 253
                  description: Jobs of one namespace with the same lockName and tenant never overlap. The default is the job's name.
                tenant:
                  type: string
                  minLength: 1
                  maxLength: 253
                  description: Whom the job works for, such as a customer. Jobs of different tenants never share a lock. The job finds it
                    in CRONWARD_TENANT.
                whenLocked:
                  type: string
                  enum:
                    - Skip
                    - Replace
                  description: What happens when the job is due while its last run is still going. Skip, the default, skips the new run.
                    Replace stops the old one and starts the new.
                pool:
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?$
                      description: Jobs of one namespace with the same name share the pool.
                    size:
                      type: integer
                      minimum: 1
                      maximum: 1000
                      description: How many of its runs go at once. If jobs disagree, the smallest holds.
                  required:
                    - name
                    - size
                  description: Limits how many runs of several jobs go at once.
                catchUp:
                  default: None
                  type: string
                  enum:
                    - None
                    - Latest
                    - All
                  description: Whether to make up for runs that a held lock, an outage or a pause by annotation kept from starting. None
                    does not, Latest runs the newest once, and All runs up to 100 in order.
                startingDeadlineSeconds:
                  default: 300
                  type: integer
                  minimum: 30
                  maximum: 2147483647
                  description: How late a run may start. After that it counts as Missed, unless catchUp makes up for it.
                timeoutSeconds:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Ends an attempt that takes longer, counted from when a node takes its pod. The log is kept.
                pendingTimeoutSeconds:
                  default: 600
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Fails a run whose container has not started by then, and frees the lock.
                retries:
                  default: 0
                  type: integer
                  minimum: 0
                  maximum: 100
                  description: How often to try again after a failure. All attempts together have one verdict and one notification.
                skipExitCodes:
                  maxItems: 255
                  type: array
                  items:
                    type: integer
                    minimum: 1
                    maximum: 255
                  description: Exit codes that mean there was nothing to do. Such a run counts as Skipped, and is not tried again.
                suspend:
                  default: false
                  type: boolean
                  description: Pauses this job. A run that has started finishes.
                email:
                  maxItems: 50
                  type: array
                  items:
                    type: string
                    maxLength: 254
                    pattern: ^[A-Za-z0-9_%+'=/&#!$*?^~-]+(\.[A-Za-z0-9_%+'=/&#!$*?^~-]+)*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$
                  description: Mail addresses that are told of every run.
                emailOnFailure:
                  maxItems: 50
                  type: array
                  items:
                    type: string
                    maxLength: 254
                    pattern: ^[A-Za-z0-9_%+'=/&#!$*?^~-]+(\.[A-Za-z0-9_%+'=/&#!$*?^~-]+)*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$
                  description: Mail addresses that are told of failed and missed runs. An address in both lists gets one mail.
                alerts:
                  type: object
                  properties:
                    afterFailures:
                      default: 1
                      type: integer
                      minimum: 1
                      maximum: 2147483647
                      description: Alert from this many failures in a row on.
                    repeatSeconds:
                      default: 0
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: While the failures go on, alert at most this often.
                    onRecovery:
                      default: false
                      type: boolean
                      description: Tell of the first success after an alert.
                    overrunAfterSeconds:
                      default: 3600
                      type: integer
                      minimum: 1
                      maximum: 2147483647
                      description: Warn once when a run has blocked later ones for this long.
                    noSuccessForSeconds:
                      type: integer
                      minimum: 1
                      maximum: 2147483647
                      description: "Alert once when no run has succeeded for this long, whatever the cause: also skips, or a pause."
                    slowAfterSeconds:
                      type: integer
                      minimum: 1
                      maximum: 2147483647
                      description: Warn once, while a run goes on, when it has taken this long.
                    slowFactor:
                      type: number
                      minimum: 1
                      exclusiveMinimum: true
                      maximum: 1000
                      description: Warn once, while a run goes on, when it has taken this many times the median of the kept successes.
                    runbook:
                      type: string
                      maxLength: 2048
                      pattern: ^https:\/\/[A-Za-z0-9][^\s"<>]*$
                      description: An https link that each alert shows.
                    includeLog:
                      type: boolean
                      description: With false, no mail or channel gets the end of the log.
                    channels:
                      maxItems: 5
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 63
                      description: Names of channels that the chart's values define.
                  description: When emailOnFailure and the channels are told, and whether notifications carry the log.
                keep:
                  type: object
                  properties:
                    verdicts:
                      default: 20
                      type: integer
                      minimum: 1
                      maximum: 100
                      description: How many verdicts the status holds. A verdict says how a run ended, or why it did not start.
                    successes:
                      default: 3
                      type: integer
                      minimum: 0
                      maximum: 100
                      description: How many Jobs that succeeded stay, with their logs.
                    failures:
                      default: 3
                      type: integer
                      minimum: 0
                      maximum: 100
                      description: How many Jobs that failed stay, with their logs.
                    archiveLog:
                      type: boolean
                      description: With false, the archive stores no log of this job.
                  description: How much of the past is kept.
                env:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The variable's name.
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                  description: Environment variables of the main container, as in a pod.
                envFrom:
                  type: array
                  items:
                    type: object
                    properties: {}
                    x-kubernetes-preserve-unknown-fields: true
                  description: ConfigMaps and Secrets whose keys become variables, as in a pod.
                resources:
                  type: object
                  properties: {}
                  description: The main container's requests and limits, as in a pod.
                  x-kubernetes-preserve-unknown-fields: true
                serviceAccountName:
                  type: string
                  description: The service account of the pod.
                podTemplate:
                  type: object
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels of the pod.
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: Annotations of the pod.
                      description: The pod's metadata.
                      x-kubernetes-preserve-unknown-fields: true
                    spec:
                      type: object
                      properties:
                        containers:
                          maxItems: 32
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                description: The container's name. The one named job, or else the first, is the main one.
                              image:
                                type: string
                                description: The container's image.
                              command:
                                type: array
                                items:
                                  type: string
                                description: The container's entry point.
                              args:
                                type: array
                                items:
                                  type: string
                                description: The entry point's arguments.
                              env:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      description: The variable's name.
                                  required:
                                    - name
                                  x-kubernetes-preserve-unknown-fields: true
                                description: The container's environment variables.
                              envFrom:
                                type: array
                                items:
                                  type: object
                                  properties: {}
                                  x-kubernetes-preserve-unknown-fields: true
                                description: ConfigMaps and Secrets whose keys become variables.
                            x-kubernetes-preserve-unknown-fields: true
                          description: The pod's containers.
                      description: "The pod's spec: see `kubectl explain pod.spec`. Its restartPolicy is always Never."
                      x-kubernetes-preserve-unknown-fields: true
                  description: The pod, as in a Job. Fields such as image and env are applied on top of it.
                  x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-validations:
                - rule: "!(has(self.observe) && self.observe) || !has(self.schedule)"
                  message: "schedule and observe exclude each other: remove one"
                - rule: "!(has(self.observe) && self.observe) || !has(self.timeZone) || self.timeZone == 'UTC'"
                  message: "timeZone does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.except)"
                  message: "except does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.whenExcepted) || self.whenExcepted == 'Skip'"
                  message: "whenExcepted does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.notBefore)"
                  message: "notBefore does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.notAfter)"
                  message: "notAfter does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.after)"
                  message: "after and observe exclude each other: remove one"
                - rule: "!(has(self.observe) && self.observe) || !has(self.runIf)"
                  message: "runIf does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.job)"
                  message: "job does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(dyn(self).payload)"
                  message: "payload does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.bundle)"
                  message: "bundle does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.command)"
                  message: "command does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.script)"
                  message: "script does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.args)"
                  message: "args does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.image)"
                  message: "image does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.lock) || self.lock == true"
                  message: "lock does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.lockName)"
                  message: "lockName does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.tenant)"
                  message: "tenant does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.whenLocked) || self.whenLocked == 'Skip'"
                  message: "whenLocked does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.pool)"
                  message: "pool does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.catchUp) || self.catchUp == 'None'"
                  message: "catchUp does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.startingDeadlineSeconds) || self.startingDeadlineSeconds ==
                    300"
                  message: "startingDeadlineSeconds does not go with observe, which leaves the run as it is: remove it, and edit the
                    CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.timeoutSeconds)"
                  message: "timeoutSeconds does not go with observe, which leaves the run as it is: remove it, and edit the CronJob
                    instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.pendingTimeoutSeconds) || self.pendingTimeoutSeconds == 600"
                  message: "pendingTimeoutSeconds does not go with observe, which leaves the run as it is: remove it, and edit the CronJob
                    instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.retries) || self.retries == 0"
                  message: "retries does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.skipExitCodes)"
                  message: "skipExitCodes does not go with observe, which leaves the run as it is: remove it, and edit the CronJob
                    instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.suspend) || self.suspend == false"
                  message: "suspend does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.env)"
                  message: "env does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.envFrom)"
                  message: "envFrom does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.resources)"
                  message: "resources does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.serviceAccountName)"
                  message: "serviceAccountName does not go with observe, which leaves the run as it is: remove it, and edit the CronJob
                    instead"
                - rule: "!(has(self.observe) && self.observe) || !has(self.podTemplate)"
                  message: "podTemplate does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead"
                - rule: (has(self.observe) && self.observe) || has(self.job) || has(self.command) || has(self.script) || has(self.image)
                    || (has(self.podTemplate) && has(self.podTemplate.spec) && has(self.podTemplate.spec.containers) &&
                    self.podTemplate.spec.containers.exists(c, has(c.image) || has(c.command)))
                  message: "there is nothing to run: set command, script, image or job"
                - rule: "!(has(self.job) && has(self.command))"
                  message: "job and command exclude each other: remove one"
                - rule: "!(has(self.script) && has(self.command))"
                  message: "script and command exclude each other: remove one, and name the interpreter in the script's #! line"
                - rule: "!(has(self.script) && has(self.job))"
                  message: "script and job exclude each other: remove one"
                - rule: "!(has(self.job) && has(self.args))"
                  message: "a job takes no args: give it a payload instead"
                - rule: "!has(self.bundle) || has(self.job)"
                  message: "bundle needs job: name the handler to run"
                - rule: self.lock || !has(self.lockName)
                  message: "lockName has no effect with lock: false: remove one"
                - rule: has(self.schedule) || has(self.after) || (has(self.observe) && self.observe)
                  message: set it, or name in after the jobs that this one follows
                  fieldPath: .schedule
                  reason: FieldValueRequired
                - rule: "!(has(self.schedule) && has(self.after))"
                  message: "schedule and after exclude each other: remove one"
                - rule: "!has(self.runIf) || has(self.after)"
                  message: "runIf needs after: name the jobs that this one follows"
                - rule: "!has(self.after) || !(has(self.except) || has(self.whenExcepted) || has(self.notBefore) || has(self.notAfter))"
                  message: "a job with after has the occurrences of its chain's head: put except, whenExcepted, notBefore and notAfter
                    there"
                - rule: "!has(self.except) || self.except.all(e, [has(e.calendar), has(e.during), has(e.date)].exists_one(isSet, isSet) &&
                    (has(e.date) || !has(e.to)))"
                  message: "each entry of except takes one of calendar, during and date, and to only beside date: split it"
                - rule: self.lock || !has(self.whenLocked) || self.whenLocked != 'Replace'
                  message: "whenLocked: Replace has no effect with lock: false: remove one"
                - rule: self.catchUp != 'All' || !has(self.whenLocked) || self.whenLocked != 'Replace'
                  message: "whenLocked: Replace gives up older runs, and catchUp: All keeps each: use catchUp: Latest, or remove one"
            status:
              description: What the operator has seen and done.
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status speaks of.
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        enum:
                          - Ready
                          - Notified
                          - AnnotationsValid
                        description: "Ready: nothing keeps the job from running. Notified: delivery works. AnnotationsValid: there only while an
                          annotation cannot be read."
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, as one word.
                      message:
                        type: string
                        description: The cause and the fix, in words.
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                        format: date-time
                      observedGeneration:
                        type: integer
                        description: The generation that the condition speaks of.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  description: Ready is true while the CronJob matches the spec and no write is refused, also during a pause.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                state:
                  type: string
                  enum:
                    - Active
                    - Suspended
                    - Disabled
                    - NotReady
                    - Ended
                  description: The job's state, in one word.
                disabled:
                  type: object
                  properties:
                    level:
                      type: string
                      enum:
                        - cluster
                        - namespace
                        - job
                      description: What the annotation is on.
                    reason:
                      type: string
                      description: Why, or true if no reason was given.
                    until:
                      type: string
                      description: When this pause ends by itself.
                      format: date-time
                    by:
                      type: string
                      description: Who asked for it.
                    others:
                      type: array
                      items:
                        type: object
                        properties:
                          level:
                            type: string
                            enum:
                              - cluster
                              - namespace
                              - job
                            description: What the annotation is on.
                          reason:
                            type: string
                            description: Why, or true if no reason was given.
                          until:
                            type: string
                            description: When this pause ends by itself.
                            format: date-time
                          by:
                            type: string
                            description: Who asked for it.
                        required:
                          - level
                          - reason
                      description: The further pauses that hold.
                  required:
                    - level
                    - reason
                  description: "Set while the toggle disables the job: the widest pause."
                silenced:
                  type: object
                  properties:
                    until:
                      type: string
                      description: When it ends.
                      format: date-time
                    reason:
                      type: string
                      description: Why.
                    by:
                      type: string
                      description: Who asked for it.
                  required:
                    - until
                  description: Set while the job's alerts are held.
                defaultRecipients:
                  type: object
                  properties:
                    source:
                      type: string
                      enum:
                        - namespace
                        - chart
                      description: The namespace's annotations, or the chart's fallback.
                    emailOnFailure:
                      type: array
                      items:
                        type: string
                      description: The addresses.
                    channels:
                      type: array
                      items:
                        type: string
                      description: The channels.
                  required:
                    - source
                    - emailOnFailure
                    - channels
                  description: Who is alerted, since the job names nobody.
                nextRunTime:
                  type: string
                  description: The next occurrence. Absent while the job is paused.
                  format: date-time
                chain:
                  type: object
                  properties:
                    head:
                      type: string
                      description: The job whose occurrences it has.
                    timeZone:
                      type: string
                      description: That job's zone, in which its times are read and shown.
                  required:
                    - head
                    - timeZone
                  description: Set for a job that runs after others.
                observed:
                  type: object
                  properties:
                    schedule:
                      type: string
                      description: Its schedule.
                    timeZone:
                      type: string
                      description: Its zone. One that names none is taken to run in UTC.
                    anchor:
                      type: string
                      description: "With @every: the time from which it counts."
                      format: date-time
                    concurrencyPolicy:
                      type: string
                      description: Its concurrencyPolicy.
                    startingDeadlineSeconds:
                      type: integer
                      description: Its deadline, if it has one.
                  required:
                    - schedule
                    - timeZone
                    - concurrencyPolicy
                  description: "With spec.observe: how the CronJob is set. Absent while it cannot be observed."
                overdue:
                  type: object
                  properties:
                    scheduledTime:
                      type: string
                      description: The occurrence.
                      format: date-time
                    message:
                      type: string
                      description: Why it has no Job, as far as Kubernetes says.
                  required:
                    - scheduledTime
                    - message
                  description: Set while an occurrence waits too long for Kubernetes to make its Job.
                pinned:
                  type: boolean
                  description: No native expression gives the times just now, so the operator sets the CronJob to each in turn.
                lastSuccessTime:
                  type: string
                  description: When the last successful run ended.
                  format: date-time
                lastFailure:
                  type: object
                  properties:
                    scheduledTime:
                      type: string
                      description: The occurrence that this run stands for.
                      format: date-time
                    trigger:
                      type: string
                      enum:
                        - Schedule
                        - Manual
                        - CatchUp
                        - Backfill
                        - Rerun
                      description: What started the run.
                    movedFrom:
                      type: string
                      description: The excepted occurrence that was moved to this time.
                      format: date-time
                    origin:
                      type: string
                      description: "In a chain: the run further up whose trigger, rerun or backfill carried on to this job."
                    by:
                      type: string
                      description: Who asked for the run or, if it was stopped, who stopped it.
                    hasOwnPayload:
                      type: boolean
                      description: "Of a triggered run: whether its payload replaced spec.payload."
                    jobName:
                      type: string
                      description: The Kubernetes Job of the run.
                    startTime:
                      type: string
                      description: When the run started.
                      format: date-time
                    endTime:
                      type: string
                      description: When the run ended.
                      format: date-time
                    exitCode:
                      type: integer
                      description: The exit code of the last attempt.
                    verdict:
                      type: string
                      enum:
                        - Succeeded
                        - Failed
                        - Skipped
                        - Missed
                        - Unknown
                      description: How the run ended.
                    reason:
                      type: string
                      enum:
                        - ExitCode
                        - OOMKilled
                        - Timeout
                        - NeverStarted
                        - Evicted
                        - Deleted
                        - Stopped
                        - LockHeld
                        - Suspended
                        - SchedulingDisabled
                        - Coalesced
                        - ScheduleChanged
                        - DeadlinePassed
                        - JobGone
                        - Excepted
                        - CalendarMissing
                        - Declined
                        - Upstream
                        - ChainBroken
                        - PoolFull
                        - Replaced
                      description: Why the run did not succeed.
                    message:
                      type: string
                      description: The cause, in words.
                    count:
                      type: integer
                      description: Set when the entry stands for several consecutive occurrences, of which this is the last.
                    firstScheduledTime:
                      type: string
                      description: With a count, the first of the occurrences.
                      format: date-time
                  required:
                    - scheduledTime
                    - trigger
                    - verdict
                  description: The last run that was Failed, Missed or Unknown, and not stopped, however long ago.
                consecutiveFailures:
                  type: integer
                  description: The failures since the last success.
                active:
                  type: array
                  items:
                    type: object
                    properties:
                      scheduledTime:
                        type: string
                        description: The occurrence that this run stands for.
                        format: date-time
                      trigger:
                        type: string
                        enum:
                          - Schedule
                          - Manual
                          - CatchUp
                          - Backfill
                          - Rerun
                        description: What started the run.
                      by:
                        type: string
                        description: Who asked for the run or, if it was stopped, who stopped it.
                      hasOwnPayload:
                        type: boolean
                        description: "Of a triggered run: whether its payload replaced spec.payload."
                      movedFrom:
                        type: string
                        description: The excepted occurrence that was moved to this time.
                        format: date-time
                      origin:
                        type: string
                        description: "In a chain: the run further up whose trigger, rerun or backfill carried on to this job."
                      count:
                        type: integer
                        description: Set when the entry stands for several consecutive occurrences, of which this is the last.
                      firstScheduledTime:
                        type: string
                        description: With a count, the first of the occurrences.
                        format: date-time
                      only:
                        type: boolean
                        description: It was asked for with --only, and does not carry on down the chain.
                      awaitsParents:
                        type: boolean
                        description: A parent has no verdict for it yet.
                      dueTime:
                        type: string
                        description: When its starting deadline began, if that was later than its scheduled time.
                        format: date-time
                      inLineSince:
                        type: string
                        description: Its place in the line for a slot of its pool.
                        format: date-time
                      jobName:
                        type: string
                        description: The name that its Job has, or will have.
                      jobUid:
                        type: string
                        description: Its Job, once there is one. It never gets another.
                      admitted:
                        type: boolean
                        description: It has started, or is cleared to. Until then its Job is suspended.
                      startTime:
                        type: string
                        description: When its Job was started.
                        format: date-time
                      isSlow:
                        type: boolean
                        description: It has been warned of as slow.
                      stopping:
                        type: object
                        properties:
                          since:
                            type: string
                            description: When the operator took the request.
                            format: date-time
                          by:
                            type: string
                            description: Who asked for it.
                          replacedBy:
                            type: string
                            description: The occurrence that replaces it.
                            format: date-time
                        required:
                          - since
                        description: Set once someone has asked to stop it, or a later occurrence replaces it.
                      waiting:
                        type: object
                        properties:
                          reason:
                            type: string
                            enum:
                              - Lock
                              - Pool
                              - Upstream
                              - Replacing
                              - Queue
                              - Paused
                              - Starting
                              - GateOpen
                              - NoCronJob
                              - NoJob
                              - Refused
                              - Pending
                              - Stalled
                              - JobSuspended
                            description: The cause, as one word.
                          message:
                            type: string
                            description: The cause, in Kubernetes' own words where it gave any.
                        required:
                          - reason
                          - message
                        description: Why the run is not running yet.
                      bypassedGate:
                        type: boolean
                        description: Someone else started its Job, without regard to the lock.
                      refusedSince:
                        type: string
                        description: When Kubernetes first refused to make or start its Job.
                        format: date-time
                      withdrawn:
                        type: string
                        description: Why it will not start after all. It ends once its Job is deleted unstarted.
                      payload:
                        type: string
                        description: The JSON that replaces spec.payload, until the Job is made.
                    required:
                      - scheduledTime
                      - trigger
                      - jobName
                  description: The runs that wait or run, and so have no verdict yet.
                runs:
                  type: array
                  items:
                    type: object
                    properties:
                      scheduledTime:
                        type: string
                        description: The occurrence that this run stands for.
                        format: date-time
                      trigger:
                        type: string
                        enum:
                          - Schedule
                          - Manual
                          - CatchUp
                          - Backfill
                          - Rerun
                        description: What started the run.
                      movedFrom:
                        type: string
                        description: The excepted occurrence that was moved to this time.
                        format: date-time
                      origin:
                        type: string
                        description: "In a chain: the run further up whose trigger, rerun or backfill carried on to this job."
                      by:
                        type: string
                        description: Who asked for the run or, if it was stopped, who stopped it.
                      hasOwnPayload:
                        type: boolean
                        description: "Of a triggered run: whether its payload replaced spec.payload."
                      jobName:
                        type: string
                        description: The Kubernetes Job of the run.
                      startTime:
                        type: string
                        description: When the run started.
                        format: date-time
                      endTime:
                        type: string
                        description: When the run ended.
                        format: date-time
                      exitCode:
                        type: integer
                        description: The exit code of the last attempt.
                      verdict:
                        type: string
                        enum:
                          - Succeeded
                          - Failed
                          - Skipped
                          - Missed
                          - Unknown
                        description: How the run ended.
                      reason:
                        type: string
                        enum:
                          - ExitCode
                          - OOMKilled
                          - Timeout
                          - NeverStarted
                          - Evicted
                          - Deleted
                          - Stopped
                          - LockHeld
                          - Suspended
                          - SchedulingDisabled
                          - Coalesced
                          - ScheduleChanged
                          - DeadlinePassed
                          - JobGone
                          - Excepted
                          - CalendarMissing
                          - Declined
                          - Upstream
                          - ChainBroken
                          - PoolFull
                          - Replaced
                        description: Why the run did not succeed.
                      message:
                        type: string
                        description: The cause, in words.
                      count:
                        type: integer
                        description: Set when the entry stands for several consecutive occurrences, of which this is the last.
                      firstScheduledTime:
                        type: string
                        description: With a count, the first of the occurrences.
                        format: date-time
                    required:
                      - scheduledTime
                      - trigger
                      - verdict
                  description: "The last verdicts, newest first: as many as spec.keep.verdicts."
                outbox:
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: Stays the same over every attempt to deliver; a mail's Message-ID is made from it.
                      channel:
                        type: string
                        description: The channel that it goes to. Without one it is a mail.
                      to:
                        type: array
                        items:
                          type: string
                        description: The recipients who do not have it yet. For a channel, its name.
                      notice:
                        type: string
                        enum:
                          - Recovered
                          - Overrun
                          - Slow
                          - NoSuccess
                          - StillFailing
                          - CalendarEnding
                          - Stuck
                          - CronJobGone
                        description: "Recovered: the first success after an alert. Overrun: the run is still going, and blocks others. Slow: it
                          is still going, for longer than it should. NoSuccess: none since run.scheduledTime.
                          StillFailing: a silence has ended, and this is the last failure. CalendarEnding: a Calendar
                          that the job names has its last day soon. Stuck: a run of an observed CronJob does not start,
                          or runs pile up with no success, and nothing ends them. CronJobGone: an observed CronJob has
                          been deleted, and would have fired at run.scheduledTime."
                      run:
                        type: object
                        properties:
                          scheduledTime:
                            type: string
                            description: The occurrence that this run stands for.
                            format: date-time
                          trigger:
                            type: string
                            enum:
                              - Schedule
                              - Manual
                              - CatchUp
                              - Backfill
                              - Rerun
                            description: What started the run.
                          movedFrom:
                            type: string
                            description: The excepted occurrence that was moved to this time.
                            format: date-time
                          origin:
                            type: string
                            description: "In a chain: the run further up whose trigger, rerun or backfill carried on to this job."
                          by:
                            type: string
                            description: Who asked for the run or, if it was stopped, who stopped it.
                          hasOwnPayload:
                            type: boolean
                            description: "Of a triggered run: whether its payload replaced spec.payload."
                          jobName:
                            type: string
                            description: The Kubernetes Job of the run.
                          startTime:
                            type: string
                            description: When the run started.
                            format: date-time
                          endTime:
                            type: string
                            description: When the run ended.
                            format: date-time
                          exitCode:
                            type: integer
                            description: The exit code of the last attempt.
                          verdict:
                            type: string
                            enum:
                              - Succeeded
                              - Failed
                              - Skipped
                              - Missed
                              - Unknown
                            description: How the run ended.
                          reason:
                            type: string
                            enum:
                              - ExitCode
                              - OOMKilled
                              - Timeout
                              - NeverStarted
                              - Evicted
                              - Deleted
                              - Stopped
                              - LockHeld
                              - Suspended
                              - SchedulingDisabled
                              - Coalesced
                              - ScheduleChanged
                              - DeadlinePassed
                              - JobGone
                              - Excepted
                              - CalendarMissing
                              - Declined
                              - Upstream
                              - ChainBroken
                              - PoolFull
                              - Replaced
                            description: Why the run did not succeed.
                          message:
                            type: string
                            description: The cause, in words.
                          count:
                            type: integer
                            description: Set when the entry stands for several consecutive occurrences, of which this is the last.
                          firstScheduledTime:
                            type: string
                            description: With a count, the first of the occurrences.
                            format: date-time
                        required:
                          - scheduledTime
                          - trigger
                        description: The run that it reports. In a digest, the newest one.
                      standing:
                        type: object
                        properties:
                          consecutiveFailures:
                            type: integer
                            description: The failures since the last success.
                          lastSuccessTime:
                            type: string
                            description: When the last successful run ended.
                            format: date-time
                        required:
                          - consecutiveFailures
                        description: "With a failure or a warning: how the job was doing then."
                      recovery:
                        type: object
                        properties:
                          verdict:
                            type: string
                            enum:
                              - Succeeded
                              - Failed
                              - Skipped
                              - Missed
                              - Unknown
                            description: How the run ended.
                          reason:
                            type: string
                            enum:
                              - ExitCode
                              - OOMKilled
                              - Timeout
                              - NeverStarted
                              - Evicted
                              - Deleted
                              - Stopped
                              - LockHeld
                              - Suspended
                              - SchedulingDisabled
                              - Coalesced
                              - ScheduleChanged
                              - DeadlinePassed
                              - JobGone
                              - Excepted
                              - CalendarMissing
                              - Declined
                              - Upstream
                              - ChainBroken
                              - PoolFull
                              - Replaced
                            description: Why the run did not succeed.
                          exitCode:
                            type: integer
                            description: The exit code of the last attempt.
                          failures:
                            type: integer
                            description: How many in a row. With 0, it has recovered from having no success.
                          since:
                            type: string
                            description: When the first of them came or, with none, the success before.
                            format: date-time
                        required:
                          - failures
                        description: "With Recovered: the trouble that has ended, and its last failure."
                      silenceEndTime:
                        type: string
                        description: "With StillFailing: when the silence was seen to end."
                        format: date-time
                      digest:
                        type: object
                        properties:
                          since:
                            type: string
                            description: The scheduled time of the oldest run.
                            format: date-time
                          verdicts:
                            type: object
                            additionalProperties:
                              type: integer
                            description: How many runs ended in each verdict.
                        required:
                          - since
                          - verdicts
                        description: Set when the outbox was full, and this entry stands for several runs.
                    required:
                      - id
                      - to
                      - run
                  description: Notifications that are still to be sent, oldest first.
                testAlert:
                  type: object
                  properties:
                    request:
                      type: string
                      description: The hash of the annotation that asked for it.
                    time:
                      type: string
                      description: When the operator took the request.
                      format: date-time
                    destinations:
                      type: array
                      items:
                        type: object
                        properties:
                          to:
                            type: string
                            description: An address, or a channel's name.
                          isChannel:
                            type: boolean
                            description: It is a channel.
                          delivered:
                            type: boolean
                            description: Whether its server took the sample. Absent until that is known.
                          answer:
                            type: string
                            description: What the server said, or why nothing was sent.
                        required:
                          - to
                      description: The job's recipients and channels.
                  required:
                    - request
                    - time
                    - destinations
                  description: The latest test alert, and what came of it.
                archive:
                  type: object
                  properties:
                    since:
                      type: string
                      description: When archiving began for this job.
                      format: date-time
                    isSuspended:
                      type: boolean
                      description: The suspension that was last recorded as an action.
                    owed:
                      type: array
                      items:
                        type: object
                        properties:
                          id:
                            type: string
                            description: Stays the same over every attempt to write it.
                          time:
                            type: string
                            description: When the operator recorded it.
                            format: date-time
                          run:
                            type: object
                            properties:
                              scheduledTime:
                                type: string
                                description: The occurrence that this run stands for.
                                format: date-time
                              trigger:
                                type: string
                                enum:
                                  - Schedule
                                  - Manual
                                  - CatchUp
                                  - Backfill
                                  - Rerun
                                description: What started the run.
                              movedFrom:
                                type: string
                                description: The excepted occurrence that was moved to this time.
                                format: date-time
                              origin:
                                type: string
                                description: "In a chain: the run further up whose trigger, rerun or backfill carried on to this job."
                              by:
                                type: string
                                description: Who asked for the run or, if it was stopped, who stopped it.
                              hasOwnPayload:
                                type: boolean
                                description: "Of a triggered run: whether its payload replaced spec.payload."
                              jobName:
                                type: string
                                description: The Kubernetes Job of the run.
                              startTime:
                                type: string
                                description: When the run started.
                                format: date-time
                              endTime:
                                type: string
                                description: When the run ended.
                                format: date-time
                              exitCode:
                                type: integer
                                description: The exit code of the last attempt.
                              verdict:
                                type: string
                                enum:
                                  - Succeeded
                                  - Failed
                                  - Skipped
                                  - Missed
                                  - Unknown
                                description: How the run ended.
                              reason:
                                type: string
                                enum:
                                  - ExitCode
                                  - OOMKilled
                                  - Timeout
                                  - NeverStarted
                                  - Evicted
                                  - Deleted
                                  - Stopped
                                  - LockHeld
                                  - Suspended
                                  - SchedulingDisabled
                                  - Coalesced
                                  - ScheduleChanged
                                  - DeadlinePassed
                                  - JobGone
                                  - Excepted
                                  - CalendarMissing
                                  - Declined
                                  - Upstream
                                  - ChainBroken
                                  - PoolFull
                                  - Replaced
                                description: Why the run did not succeed.
                              message:
                                type: string
                                description: The cause, in words.
                              count:
                                type: integer
                                description: Set when the entry stands for several consecutive occurrences, of which this is the last.
                              firstScheduledTime:
                                type: string
                                description: With a count, the first of the occurrences.
                                format: date-time
                              image:
                                type: string
                                description: The image of its main container.
                              bundle:
                                type: string
                                description: The ConfigMap that held its code.
                            required:
                              - scheduledTime
                              - trigger
                              - verdict
                            description: A verdict.
                          isEarlier:
                            type: boolean
                            description: The status held the verdict when archiving began.
                          log:
                            type: string
                            enum:
                              - Owed
                              - Withheld
                            description: "Of a run that had a Job which started: whether its log is to be stored."
                          action:
                            type: object
                            properties:
                              action:
                                type: string
                                enum:
                                  - Trigger
                                  - Backfill
                                  - CancelBackfill
                                  - Stop
                                  - Rerun
                                  - TestAlert
                                  - Pause
                                  - Resume
                                  - Silence
                                  - Unsilence
                                description: What was done.
                              by:
                                type: string
                                description: Who did it, where an annotation names them.
                              isRefused:
                                type: boolean
                                description: It was asked for, and not carried out.
                              message:
                                type: string
                                description: What came of it, in words.
                            required:
                              - action
                              - message
                            description: An action.
                          gap:
                            type: object
                            properties:
                              cause:
                                type: string
                                enum:
                                  - Overflow
                                  - BeforeArchive
                                description: "Overflow: the status had no room for more. BeforeArchive: it had forgotten them when archiving began."
                              from:
                                type: string
                                description: The earliest scheduled time or action that is missing.
                                format: date-time
                              to:
                                type: string
                                description: The latest.
                                format: date-time
                              verdicts:
                                type: integer
                                description: How many occurrences and runs are missing, if that is known.
                              actions:
                                type: integer
                                description: How many actions are.
                            required:
                              - cause
                              - from
                              - to
                            description: What the archive will never get. It may still grow.
                          retraction:
                            type: object
                            properties:
                              scheduledTime:
                                type: string
                                description: The occurrence that this run stands for.
                                format: date-time
                              trigger:
                                type: string
                                enum:
                                  - Schedule
                                  - Manual
                                  - CatchUp
                                  - Backfill
                                  - Rerun
                                description: What started the run.
                              jobName:
                                type: string
                                description: The Job that has started.
                            required:
                              - scheduledTime
                              - trigger
                              - jobName
                            description: A run that has started after all, so that the verdict which says otherwise is taken back.
                        required:
                          - id
                          - time
                      description: What the archive does not have yet, oldest first. Each has one of run, action, gap and retraction.
                    error:
                      type: string
                      description: Why it could not be written.
                  required:
                    - since
                  description: Set while the chart has an archive.
                ledger:
                  type: object
                  properties:
                    uid:
                      type: string
                      description: The UID of the resource that this ledger belongs to. With another, it starts afresh.
                    watermark:
                      type: string
                      description: Each occurrence up to here has a verdict, or is among the active runs.
                      format: date-time
                    eras:
                      type: array
                      items:
                        type: object
                        properties:
                          since:
                            type: string
                            description: The era holds for occurrences later than this.
                            format: date-time
                          schedule:
                            type: string
                            description: The schedule.
                          timeZone:
                            type: string
                            description: Its zone.
                          agenda:
                            type: object
                            properties:
                              days:
                                type: string
                                description: The excepted days and ranges of days, such as 2027-01-01,2027-12-24/2027-12-31.
                              knownUntil:
                                type: string
                                description: Later days were left out, to keep this small.
                                format: date-time
                              during:
                                type: array
                                items:
                                  type: string
                                description: The excepted minutes, as cron expressions.
                              whenExcepted:
                                type: string
                                enum:
                                  - NextDay
                                  - PreviousDay
                                description: Where excepted occurrences move.
                              notBefore:
                                type: string
                                description: The first time at which the job is due.
                                format: date-time
                              notAfter:
                                type: string
                                description: The last.
                                format: date-time
                              missing:
                                type: string
                                description: "Set while a Calendar is missing or invalid: what is wrong."
                            description: The job's exceptions and bounds, if it had any.
                          pause:
                            type: string
                            enum:
                              - Suspended
                              - SchedulingDisabled
                            description: Why the job was paused, if it was.
                          until:
                            type: string
                            description: When the pause was to end. Occurrences from then on are due.
                            format: date-time
                          deadline:
                            type: integer
                            description: The CronJob's startingDeadlineSeconds.
                          observed:
                            type: object
                            properties:
                              anchor:
                                type: string
                                description: "With @every: the time from which it counted."
                                format: date-time
                              forbids:
                                type: boolean
                                description: Its concurrencyPolicy was Forbid.
                            description: Set if the CronJob was only observed, so that its occurrences are Kubernetes' own ticks.
                          gated:
                            type: boolean
                            description: The CronJob's Jobs waited for the operator to admit them.
                        required:
                          - since
                          - schedule
                          - timeZone
                      description: How the CronJob was set since the watermark, oldest first.
                    ahead:
                      type: array
                      items:
                        type: string
                        description: An occurrence.
                        format: date-time
                      description: Occurrences after the watermark that have had a Job.
                    moves:
                      type: array
                      items:
                        type: object
                        properties:
                          from:
                            type: string
                            description: An excepted occurrence.
                            format: date-time
                          to:
                            type: string
                            description: The time to which it was moved.
                            format: date-time
                          count:
                            type: integer
                            description: Set when the entry stands for several, of which this is the first.
                          everyMinutes:
                            type: integer
                            description: With a count, how far apart they are.
                        required:
                          - from
                          - to
                      description: Moves that are half done at the watermark, and runs whose time a later occurrence would move to.
                    lastFired:
                      type: string
                      description: The CronJob controller may have made Jobs up to here.
                      format: date-time
                    lastAdmitted:
                      type: string
                      description: When a run last started. Of jobs that share a lock, the earliest goes first.
                      format: date-time
                    cronJobUid:
                      type: string
                      description: The CronJob that was last seen.
                    observedSince:
                      type: string
                      description: When it began to observe its CronJob. Earlier Jobs notify nobody.
                      format: date-time
                    stuckWarned:
                      type: string
                      description: The last run or occurrence of an observed CronJob that was warned of as stuck.
                      format: date-time
                    goneWarningAt:
                      type: string
                      description: "While an observed CronJob is gone: its next tick, at which that is warned of."
                      format: date-time
                    recorded:
                      type: array
                      items:
                        type: string
                      description: The UIDs of the existing Jobs that have their verdict.
                    dropped:
                      type: array
                      items:
                        type: string
                      description: Those of them that were never to start.
                    requests:
                      type: array
                      items:
                        type: string
                      description: Hashes of the latest requests, such as triggers and stops, so that each is taken once.
                    backfill:
                      type: object
                      properties:
                        request:
                          type: string
                          description: The hash of the annotation that asked for it.
                        schedule:
                          type: string
                          description: The schedule.
                        timeZone:
                          type: string
                          description: Its zone.
                        after:
                          type: string
                          description: The occurrences up to here have been queued.
                          format: date-time
                        to:
                          type: string
                          description: The end of the range.
                          format: date-time
                        by:
                          type: string
                          description: Who asked for it.
                      required:
                        - request
                        - schedule
                        - timeZone
                        - after
                        - to
                      description: The backfill that is under way.
                    waves:
                      type: object
                      properties:
                        parents:
                          type: array
                          items:
                            type: string
                          description: The job's parents.
                        since:
                          type: string
                          description: When they became its parents.
                          format: date-time
                        watermark:
                          type: string
                          description: Each of the head's occurrences up to here has had its run or its verdict.
                          format: date-time
                        ahead:
                          type: array
                          items:
                            type: string
                            description: An occurrence.
                            format: date-time
                          description: The later ones that have.
                        origins:
                          type: array
                          items:
                            type: string
                          description: The origins of the latest other waves that have.
                      required:
                        - parents
                        - since
                        - watermark
                      description: "For a job that runs after others: what has reached it."
                    owed:
                      type: array
                      items:
                        type: object
                        properties:
                          scheduledTime:
                            type: string
                            description: The occurrence that this run stands for.
                            format: date-time
                          trigger:
                            type: string
                            enum:
                              - Schedule
                              - Manual
                              - CatchUp
                              - Backfill
                              - Rerun
                            description: What started the run.
                          origin:
                            type: string
                            description: "In a chain: the run further up whose trigger, rerun or backfill carried on to this job."
                          by:
                            type: string
                            description: Who asked for the run or, if it was stopped, who stopped it.
                          movedFrom:
                            type: string
                            description: The excepted occurrence that was moved to this time.
                            format: date-time
                          count:
                            type: integer
                            description: Set when the entry stands for several consecutive occurrences, of which this is the last.
                          firstScheduledTime:
                            type: string
                            description: With a count, the first of the occurrences.
                            format: date-time
                          verdict:
                            type: string
                            enum:
                              - Succeeded
                              - Failed
                              - Skipped
                              - Missed
                              - Unknown
                            description: How the run ended.
                          reason:
                            type: string
                            enum:
                              - ExitCode
                              - OOMKilled
                              - Timeout
                              - NeverStarted
                              - Evicted
                              - Deleted
                              - Stopped
                              - LockHeld
                              - Suspended
                              - SchedulingDisabled
                              - Coalesced
                              - ScheduleChanged
                              - DeadlinePassed
                              - JobGone
                              - Excepted
                              - CalendarMissing
                              - Declined
                              - Upstream
                              - ChainBroken
                              - PoolFull
                              - Replaced
                            description: Why the run did not succeed.
                          time:
                            type: string
                            description: When it was given.
                            format: date-time
                        required:
                          - scheduledTime
                          - trigger
                          - verdict
                          - time
                      description: The verdicts that a job which runs after it still needs.
                    lastAlert:
                      type: string
                      description: When the current streak of failures was last alerted.
                      format: date-time
                    failingSince:
                      type: string
                      description: When the current streak of failures began.
                      format: date-time
                    noSuccessSince:
                      type: string
                      description: "Set once noSuccessForSeconds has alerted: since when there has been no success."
                      format: date-time
                    isAlertOpen:
                      type: boolean
                      description: Some alert has gone out since the last success.
                    endingsWarned:
                      type: array
                      items:
                        type: string
                      description: The Calendars whose end has been warned of, as NAME/LAST-DAY.
                    countedUpTo:
                      type: string
                      description: The newest occurrence whose verdict has counted towards the streak.
                      format: date-time
                    backfillFailures:
                      type: object
                      properties:
                        consecutiveFailures:
                          type: integer
                          description: How many in a row.
                        lastAlert:
                          type: string
                          description: When they were last alerted.
                          format: date-time
                      description: The failures of occurrences before countedUpTo that do not count towards the streak.
                    blocked:
                      type: object
                      properties:
                        holder:
                          type: string
                          description: The Job that holds the lock.
                        since:
                          type: string
                          description: The first occurrence that it blocked.
                          format: date-time
                        warned:
                          type: boolean
                          description: The overrun has been reported.
                      required:
                        - holder
                        - since
                      description: Set while a run blocks this job's occurrences.
                    rejected:
                      type: object
                      properties:
                        hash:
                          type: string
                          description: The hash of the CronJob.
                        message:
                          type: string
                          description: What the API server said.
                      required:
                        - hash
                        - message
                      description: A CronJob that the API server called invalid, so that it is not sent again.
                  required:
                    - uid
                    - watermark
                  description: The operator's bookkeeping. Do not edit it.
              default:
                observedGeneration: -1
