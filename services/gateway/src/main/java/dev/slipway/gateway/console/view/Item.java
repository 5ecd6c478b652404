package dev.slipway.gateway.console.view;

import dev.slipway.model.Condition;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.util.Comparator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A resource in one line.
 *
 * @param waiting its Ready condition, while that does not hold
 */
public record Item(ResourceKey key, String phase, Tone tone, @Nullable Condition waiting) {
  static final Comparator<Item> WORST_FIRST =
      Comparator.comparing(Item::tone)
          .thenComparing(item -> item.key().namespace())
          .thenComparing(item -> item.key().name());

  private static final Set<String> BAD_PHASES =
      Set.of("Error", "Failed", RolloutStatus.Result.ROLLED_BACK.phase());
  private static final Set<String> IDLE_PHASES =
      Set.of("Suspended", RolloutStatus.Result.SUPERSEDED.phase());

  public static Item of(Resource resource) {
    Status status = resource.status();
    if (!resource.observed() && status.observedGeneration() != 0) {
      // The status is about an earlier spec, so it must not pass for the state of this one.
      String phase = resource.metadata().deleting() ? Status.DELETING : Status.PENDING;
      return new Item(resource.key(), phase, Tone.BUSY, null);
    }
    return new Item(
        resource.key(),
        status.phase(),
        toneOf(resource),
        status.condition(Condition.READY).filter(ready -> !ready.holds()).orElse(null));
  }

  public static String hrefOf(ResourceKey key) {
    String plural = Kinds.named(key.kind()).map(Kind::plural).orElseThrow();
    return "/console/namespaces/" + key.namespace() + "/" + plural + "/" + key.name();
  }

  public String href() {
    return hrefOf(key);
  }

  private static Tone toneOf(Resource resource) {
    String phase = resource.status().phase();
    if (resource.status().held() != null || phase.equals(RolloutStatus.PAUSED)) {
      return Tone.HELD;
    }
    if (BAD_PHASES.contains(phase)) {
      return Tone.BAD;
    }
    if (IDLE_PHASES.contains(phase)) {
      return Tone.IDLE;
    }
    return resource.ready() ? Tone.GOOD : Tone.BUSY;
  }
}
