noBanner: true
noProgress: true
config:
  # A row of a table cannot be wrapped.
  line-length: false
  table-column-style: false
  # A block of output has no language.
  fenced-code-language: false
  no-duplicate-heading: {siblings_only: true}
  code-block-style: false
