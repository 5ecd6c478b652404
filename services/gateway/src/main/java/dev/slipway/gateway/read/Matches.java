package dev.slipway.gateway.read;

import java.util.List;

/**
 * One page of a search, most urgent first.
 *
 * @param total how many match, on all pages
 */
public record Matches(List<IndexedResource> items, int total) {}
