apiVersion: v2
name: argo-cd
version: 9.1.0
description: A stand-in for the Argo CD chart, for simulated servers only.
