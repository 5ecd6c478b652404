package dev.slipway.promotion.notifier;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.config.PublicUrl;
import dev.slipway.model.Attention;
import dev.slipway.model.CommonReason;
import dev.slipway.model.Condition;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a Notifier reads from one resource.
 *
 * @param cause what its Ready condition says
 * @param revision the one that an Application is on or is trying to get to, if that is known
 * @param url its page in the console
 */
record ResourceFacts(
    Resource resource,
    Attention attention,
    Obstacle cause,
    @Nullable String revision,
    @Nullable String url) {

  static ResourceFacts of(Resource resource, Optional<PublicUrl> console) {
    Obstacle cause =
        readyCondition(resource)
            .map(Obstacle::of)
            .orElseGet(
                () ->
                    CommonReason.NOT_OBSERVED.because(
                        "Its service has not reported on the newest spec"));
    String page =
        "/console/namespaces/%s/%s/%s"
            .formatted(
                resource.metadata().namespace(),
                Kinds.named(resource.kind()).orElseThrow().plural(),
                resource.metadata().name());
    return new ResourceFacts(
        resource,
        Attention.of(resource),
        cause,
        revisionOf(resource),
        console.map(base -> base.resolve(page).toString()).orElse(null));
  }

  /** Since when its status has given the present reason. */
  Optional<Instant> since() {
    return readyCondition(resource).map(Condition::lastTransitionTime);
  }

  /** One from before an edit says nothing of the present spec. */
  private static Optional<Condition> readyCondition(Resource resource) {
    return resource
        .status()
        .condition(Condition.READY)
        .filter(ready -> resource.observed() || resource.status().observedGeneration() == 0);
  }

  private static @Nullable String revisionOf(Resource resource) {
    if (!resource.kind().equals(Kinds.APPLICATION.name()) || !resource.observed()) {
      return null;
    }
    JsonNode details = resource.status().details();
    return details.path(resource.ready() ? "revision" : "sourceRevision").textValue();
  }
}
