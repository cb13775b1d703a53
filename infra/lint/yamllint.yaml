extends: default
rules:
  comments: {min-spaces-from-content: 1}
  document-start: disable
  line-length: disable
  # A workflow has the key `on`.
  truthy: {check-keys: false}
