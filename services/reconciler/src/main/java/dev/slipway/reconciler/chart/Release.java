package dev.slipway.reconciler.chart;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** Everything beside the chart that decides what it renders to. */
public record Release(String name, String namespace, ObjectNode values, Capabilities cluster) {}
