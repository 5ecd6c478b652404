package dev.slipway.common.table;

import dev.slipway.model.Condition;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A resource with its spec and status typed.
 *
 * @param details empty until the owner has reported
 */
public record Snapshot<S extends Spec, D>(Resource resource, S spec, Optional<D> details) {

  public static <S extends Spec, D> Snapshot<S, D> of(
      Kind<S, D> kind, ParsedDesired wanted, @Nullable Status status) {
    return new Snapshot<>(
        Resource.of(wanted.desired(), status),
        kind.specType().cast(wanted.spec()),
        Optional.ofNullable(status).map(kind::readDetails));
  }

  public ResourceKey key() {
    return resource.key();
  }

  public String name() {
    return metadata().name();
  }

  public Metadata metadata() {
    return resource.metadata();
  }

  public Status status() {
    return resource.status();
  }

  /** The status is about the current generation. */
  public boolean observed() {
    return resource.observed();
  }

  /** Ready for the current generation. */
  public boolean ready() {
    return resource.ready();
  }

  /** The Ready condition, for a resource that waits for this one to pass on why. */
  public Condition readyCondition() {
    return status().condition(Condition.READY).orElseThrow();
  }
}
