crds:
  install: true
redisSecretInit:
  enabled: true
configs:
  ssh:
    # The key is made up.
    knownHosts: |
      git.example.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    extraHosts: ""
