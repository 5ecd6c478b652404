apiVersion: v2
name: crd.projectcalico.org.v1
version: v3.32.0
description: A stand-in for Calico's chart of CRDs, for simulated servers only.
