apiVersion: v2
name: tigera-operator
version: v3.32.0
description: A stand-in for Calico's operator chart, for simulated servers only.
