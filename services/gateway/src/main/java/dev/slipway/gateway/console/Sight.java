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
 * The resources that one page is made of. They come from the tables in memory, so that a page that
 * asks every two seconds costs the database nothing.
 *
 * @param version changes when any of them does, and is the same on every instance
 */
record Sight(List<Resource> resources, String version) {

  static Sight of(ResourceCache tables, Predicate<ParsedDesired> shown) {
    List<Resource> resources = new ArrayList<>();
    long sum = 0;
    for (ResourceKey key : tables.desired().keys()) {
      // The numbers are read first, so a change in between costs one more fetch and is not missed.
      long numbers = sequence(tables.desired(), key) + sequence(tables.statuses(), key);
      ParsedDesired wanted = tables.desired().get(key).filter(shown).orElse(null);
      if (wanted != null) {
        sum += numbers;
        resources.add(
            Resource.of(wanted.desired(), tables.statusOf(wanted.desired()).orElse(null)));
      }
    }
    return new Sight(resources, resources.size() + "/" + sum);
  }

  private static long sequence(TopicTable<?> table, ResourceKey key) {
    return table.entry(key).map(TopicTable.Entry::sequence).orElse(0L);
  }
}
