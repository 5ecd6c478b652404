package dev.slipway.gateway.console.view;

import dev.slipway.model.Attention;
import dev.slipway.model.Condition;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import io.quarkus.qute.TemplateExtension;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A resource in one line.
 *
 * @param waiting its Ready condition, while that does not hold
 */
public record ResourceSummary(
    ResourceKey key,
    Attention attention,
    String phase,
    BadgeColor color,
    @Nullable Condition waiting) {
  static final Comparator<ResourceSummary> WORST_FIRST =
      Comparator.comparing(ResourceSummary::attention)
          .thenComparing(item -> item.key().namespace())
          .thenComparing(item -> item.key().name());

  public static ResourceSummary of(Resource resource) {
    Status status = resource.status();
    Attention attention = Attention.of(resource);
    // A status that is about an earlier generation is not shown as the current state.
    boolean outdated = !resource.observed() && status.observedGeneration() != 0;
    return new ResourceSummary(
        resource.key(),
        attention,
        phaseOf(resource, attention, outdated),
        colorOf(resource, attention),
        status
            .condition(Condition.READY)
            .filter(ready -> !ready.holds() && !outdated)
            .orElse(null));
  }

  @TemplateExtension(matchName = "href")
  public static String hrefOf(ResourceKey key) {
    String plural = Kinds.named(key.kind()).map(Kind::plural).orElseThrow();
    return "/console/namespaces/" + key.namespace() + "/" + plural + "/" + key.name();
  }

  private static String phaseOf(Resource resource, Attention attention, boolean outdated) {
    if (attention == Attention.SUSPENDED) {
      return "Suspended";
    }
    if (outdated) {
      return resource.metadata().deleting() ? Status.DELETING : Status.PENDING;
    }
    String phase = resource.status().phase();
    // Colour alone must not be what tells it from one that needs nothing.
    return phase.equals(Condition.READY) && attention != Attention.NONE && resource.ready()
        ? ListState.of(attention).label()
        : phase;
  }

  /** A Rollout that has ended asks for no attention, but still shows how it went. */
  private static BadgeColor colorOf(Resource resource, Attention attention) {
    if (attention != Attention.NONE) {
      return BadgeColor.of(attention);
    }
    String phase = resource.status().phase();
    if (phase.equals(RolloutStatus.Result.SUPERSEDED.phase())) {
      return BadgeColor.IDLE;
    }
    return phase.equals(RolloutStatus.Result.ROLLED_BACK.phase())
        ? BadgeColor.BAD
        : BadgeColor.GOOD;
  }
}
