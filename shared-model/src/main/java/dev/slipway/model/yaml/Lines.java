package dev.slipway.model.yaml;

import java.util.Map;

/** Where a node starts, and where its children do, by key or index. */
record Lines(int line, Map<String, Lines> children) {}
