package dev.slipway.common.table;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.CloudEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** For each resource, the span that admitted its last change. It is empty where tracing is off. */
public final class AdmissionTraces {
  /** A resource that never gets Ready must not feed one trace for ever. */
  private static final Duration FOLLOWED_FOR = Duration.ofHours(2);

  private record Origin(String traceparent, Instant time) {}

  private final Map<ResourceKey, Origin> origins = new ConcurrentHashMap<>();

  public Optional<String> of(ResourceKey key, Instant now) {
    return Optional.ofNullable(origins.get(key))
        .filter(origin -> now.isBefore(origin.time().plus(FOLLOWED_FOR)))
        .map(Origin::traceparent);
  }

  /** The gateway's own upkeep writes in no span, and leaves the origin as it is. */
  void note(ResourceKey key, @Nullable CloudEvent desired) {
    if (desired == null) {
      origins.remove(key);
    } else if (desired.traceparent() != null && desired.time() != null) {
      origins.put(key, new Origin(desired.traceparent(), desired.time()));
    }
  }
}
