apiVersion: v2
name: cilium
version: 1.19.6
description: A stand-in for Cilium's chart, for simulated servers only.
