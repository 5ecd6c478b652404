package dev.slipway.gateway.console;

import dev.slipway.gateway.read.IndexedResource;
import dev.slipway.model.Resource;
import java.util.List;

/**
 * The resources that one page shows. They come from the index, so polling every two seconds costs
 * the database nothing.
 *
 * @param version changes when any of them does, and is the same on every instance
 */
record PageResources(List<Resource> resources, String version) {
  static PageResources of(List<IndexedResource> shown) {
    return new PageResources(
        shown.stream().map(IndexedResource::resource).toList(),
        shown.size() + "/" + shown.stream().mapToLong(IndexedResource::version).sum());
  }
}
