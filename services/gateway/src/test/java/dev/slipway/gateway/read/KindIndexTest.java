package dev.slipway.gateway.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Attention;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.LabelSelector;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KindIndexTest {
  private final Random random = new Random(1);
  private final KindIndex index = new KindIndex();
  private final Map<ResourceKey, IndexedResource> all = new HashMap<>();

  @Test
  void answersAsAScanWouldThroughAnyChanges() {
    for (int step = 1; step <= 3000; step++) {
      ResourceKey key = Kinds.HOST.key(any("a", "a-b", "b"), "h" + random.nextInt(120));
      if (random.nextInt(4) == 0) {
        all.remove(key);
      } else {
        all.put(key, host(key, step));
      }
      index.put(key, all.get(key));

      Namespaces namespaces =
          any(Namespaces.ALL, Namespaces.only("a"), new Namespaces(List.of("a-b", "b")));
      LabelSelector labels = LabelSelector.parse(any("", "", "t=x", "t!=x", "t in (x,y)"));
      checkSearch(namespaces, labels);
      checkNotReady(new ReadScope(key.kind(), namespaces, null, labels, true), key);
      checkCounts(namespaces);
    }
  }

  private void checkSearch(Namespaces namespaces, LabelSelector labels) {
    Set<Attention> states =
        any(EnumSet.allOf(Attention.class), EnumSet.of(any(Attention.values())));
    ResourceFilter filter =
        new ResourceFilter(
            namespaces,
            states,
            any("", "", "1", "11", "h2", "h119", "x"),
            labels,
            any("", "", "edge", "a/edge"),
            any("", "", "one"));
    List<IndexedResource> matches =
        all.values().stream().filter(filter::matches).sorted(IndexedResource.URGENT_FIRST).toList();
    assertThat(index.search(filter, 2, 5))
        .isEqualTo(new Matches(matches.stream().skip(2).limit(5).toList(), matches.size()));
  }

  private void checkNotReady(ReadScope scope, ResourceKey after) {
    assertThat(index.notReady(scope, after, 7).stream().map(IndexedResource::key).toList())
        .isEqualTo(
            all.values().stream()
                .filter(item -> item.attention() != Attention.NONE && scope.selects(item.desired()))
                .map(IndexedResource::key)
                .filter(key -> scope.covers(key) && IndexedResource.BY_NAME.compare(key, after) > 0)
                .sorted(IndexedResource.BY_NAME)
                .limit(7)
                .toList());
  }

  private void checkCounts(Namespaces namespaces) {
    List<IndexedResource> visible =
        all.values().stream().filter(item -> namespaces.contains(item.key().namespace())).toList();
    List<StateGroups> groups = index.groupsOf(namespaces);
    assertThat(groups.stream().mapToLong(StateGroups::versions).sum())
        .isEqualTo(visible.stream().mapToLong(IndexedResource::version).sum());
    assertThat(
            groups.stream().flatMap(each -> each.zones().stream()).mapToLong(ZoneCount::free).sum())
        .isEqualTo(visible.stream().filter(IndexedResource::free).count());
  }

  private IndexedResource host(ResourceKey key, long version) {
    Map<String, String> labels = Map.of("t", any("x", "y", "z"));
    Metadata metadata =
        new Metadata(
            key.name(),
            key.namespace(),
            "uid",
            1,
            "1",
            Instant.EPOCH,
            null,
            labels,
            Map.of(),
            List.of());
    Desired desired = Desired.of(key.kind(), metadata, Json.object());
    Status status =
        new Status(1, "", List.of(), null, List.of(), Json.object().put("zone", any("one", "two")));
    return new IndexedResource(
        key,
        desired,
        Resource.of(desired, status),
        any(Attention.values()),
        new ClusterId(key.namespace(), any("edge", "core")),
        version);
  }

  @SafeVarargs
  private <T> T any(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
