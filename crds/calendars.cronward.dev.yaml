# Generated from core/resource by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: calendars.cronward.dev
spec:
  group: cronward.dev
  scope: Namespaced
  names:
    kind: Calendar
    plural: calendars
    singular: calendar
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: Days on which the ScheduledJobs that name it in spec.except do not run.
          type: object
          required:
            - spec
          properties:
            spec:
              description: The days.
              type: object
              properties:
                days:
                  maxItems: 2000
                  type: array
                  items:
                    type: object
                    properties:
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
                        type: string
                        maxLength: 200
                        description: What a verdict calls it.
                    required:
                      - date
                    x-kubernetes-validations:
                      - rule: "!has(self.to) || !has(self.date) || self.to >= self.date"
                        message: "the range is reversed: to is before date. Swap them"
                  description: Up to 2,000 days or ranges of days, in any order.
              required:
                - days
