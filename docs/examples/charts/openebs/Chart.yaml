apiVersion: v2
name: openebs
version: 4.4.0
description: A stand-in for the OpenEBS chart, for simulated servers only.
