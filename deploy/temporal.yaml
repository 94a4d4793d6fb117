# Temporal's dynamic configuration. The server does not start without this file.
frontend.enableServerVersionCheck:
  - value: false
