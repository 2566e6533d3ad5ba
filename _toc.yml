format: jb-book
root: chapters/index
parts:
  - caption: "Part I: The ideas"
    numbered: 1
    chapters:
      - file: chapters/01-why-splines
      - file: chapters/02-basis-functions
      - file: chapters/03-counting
      - file: chapters/04-reinsch
      - file: chapters/05-penalization
      - file: chapters/06-b-splines
  - caption: "Part II: Practice"
    numbered: 1
    chapters:
      - file: chapters/07-choosing-lambda
      - file: chapters/08-uncertainty
      - file: chapters/09-many-libraries
      - file: chapters/10-more-than-one-x
  - caption: "Part III: Case studies"
    numbered: 1
    chapters:
      - file: chapters/11-time-series
      - file: chapters/12-growth-charts
      - file: chapters/13-hazard
      - file: chapters/14-yield-curves
      - file: chapters/15-curves-for-design
      - file: chapters/16-your-own-data
  - caption: "Part IV: Further"
    numbered: 1
    chapters:
      - file: chapters/17-additive-models
      - file: chapters/18-clinical-regression
      - file: chapters/19-other-smoothers
      - file: chapters/20-kalman-filters
      - file: chapters/21-why-it-works
      - file: chapters/22-building-a-gam
  - caption: Reference
    chapters:
      - file: chapters/workbench
      - file: chapters/summary
      - file: chapters/glossary
      - file: chapters/references
      - file: chapters/api
        sections:
          - file: chapters/api-curves
          - file: chapters/api-curve-results
          - file: chapters/api-models
          - file: chapters/api-model-results
          - file: chapters/api-term-results
          - file: chapters/api-bases
          - file: chapters/api-datasets
          - file: chapters/api-sklearn
          - file: chapters/api-figures
          - file: chapters/api-exercises
      - file: chapters/default-band
      - file: chapters/accuracy-and-speed
      - file: chapters/instructors
