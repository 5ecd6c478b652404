apiVersion: v2
name: slipway-cni
version: 0.1.0
description: >-
  A stand-in for a CNI, only for simulated servers. It has the shape of a CNI and sets up no network,
  so the Nodes of a real cluster stay NotReady with it.
