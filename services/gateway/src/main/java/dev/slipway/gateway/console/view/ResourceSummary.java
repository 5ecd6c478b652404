package dev.slipway.gateway.console.view;

import dev.slipway.model.Condition;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import io.quarkus.qute.TemplateExtension;
import java.util.Comparator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A resource in one line.
 *
 * @param waiting its Ready condition, while that does not hold
 */
public record ResourceSummary(
    ResourceKey key, String phase, BadgeColor color, @Nullable Condition waiting) {
  static final Comparator<ResourceSummary> WORST_FIRST =
      Comparator.comparing(ResourceSummary::color)
          .thenComparing(item -> item.key().namespace())
          .thenComparing(item -> item.key().name());

  private static final Set<String> BAD_PHASES =
      Set.of("Error", "Failed", RolloutStatus.Result.ROLLED_BACK.phase());
  private static final Set<String> IDLE_PHASES =
      Set.of("Suspended", RolloutStatus.Result.SUPERSEDED.phase());

  public static ResourceSummary of(Resource resource) {
    Status status = resource.status();
    if (!resource.observed() && status.observedGeneration() != 0) {
      // The status is about an earlier generation, so it is not shown as the current state.
      String phase = resource.metadata().deleting() ? Status.DELETING : Status.PENDING;
      return new ResourceSummary(resource.key(), phase, BadgeColor.BUSY, null);
    }
    return new ResourceSummary(
        resource.key(),
        status.phase(),
        colorOf(resource),
        status.condition(Condition.READY).filter(ready -> !ready.holds()).orElse(null));
  }

  @TemplateExtension(matchName = "href")
  public static String hrefOf(ResourceKey key) {
    String plural = Kinds.named(key.kind()).map(Kind::plural).orElseThrow();
    return "/console/namespaces/" + key.namespace() + "/" + plural + "/" + key.name();
  }

  private static BadgeColor colorOf(Resource resource) {
    String phase = resource.status().phase();
    if (resource.status().held() != null || phase.equals(RolloutStatus.PAUSED)) {
      return BadgeColor.HELD;
    }
    if (BAD_PHASES.contains(phase)) {
      return BadgeColor.BAD;
    }
    if (IDLE_PHASES.contains(phase)) {
      return BadgeColor.IDLE;
    }
    return resource.ready() ? BadgeColor.GOOD : BadgeColor.BUSY;
  }
}
