apiVersion: v2
name: probe
version: 1.0.0
description: A chart whose values choose what a test needs.
