package dev.slipway.gateway.console;

import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicTable;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * The resources that one page shows. They come from the cache, so polling every two seconds costs
 * the database nothing.
 *
 * @param version changes when any of them does, and is the same on every instance
 */
record PageResources(List<Resource> resources, String version) {

  static PageResources of(ResourceCache cache, Predicate<ParsedDesired> shown) {
    List<Resource> resources = new ArrayList<>();
    long sum = 0;
    for (ResourceKey key : cache.desired().keys()) {
      // Read the sequences before the values, so a change in between is seen at the next poll.
      long sequences = sequence(cache.desired(), key) + sequence(cache.statuses(), key);
      ParsedDesired parsed = cache.desired().get(key).filter(shown).orElse(null);
      if (parsed != null) {
        sum += sequences;
        resources.add(cache.withStatus(parsed.desired()));
      }
    }
    return new PageResources(resources, resources.size() + "/" + sum);
  }

  private static long sequence(TopicTable<?> table, ResourceKey key) {
    return table.entry(key).map(TopicTable.Entry::sequence).orElse(0L);
  }
}
