package dev.slipway.promotion.fleet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.model.kinds.fleet.FleetTemplate;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what releases ask of clusters, since a Fleet's every run needs all of it. It is
 * thread-safe.
 */
final class ContentCache {
  private record Key(
      String template,
      String cluster,
      Map<String, String> labels,
      ObjectNode values,
      @Nullable Map<String, String> pins) {}

  private final Cache<Key, ClusterContent> contents =
      Caffeine.newBuilder()
          .maximumSize(50_000)
          .expireAfterAccess(Duration.ofMinutes(10))
          .executor(Runnable::run)
          .build();

  /** Its sources still follow their branches. */
  ClusterContent unpinned(
      FleetTemplate template, String digest, String cluster, FleetMember.Inputs inputs) {
    return contents.get(
        new Key(digest, cluster, inputs.labels(), inputs.values(), null),
        unused -> ClusterContent.of(template, cluster, inputs));
  }

  ClusterContent of(Release release, String cluster, FleetMember.Inputs inputs) {
    Key key =
        new Key(
            release.templateDigest(), cluster, inputs.labels(), inputs.values(), release.pins());
    ClusterContent content = contents.getIfPresent(key);
    if (content == null) {
      content =
          unpinned(release.template(), release.templateDigest(), cluster, inputs)
              .pinnedTo(release.pins());
      contents.put(key, content);
    }
    return content;
  }
}
