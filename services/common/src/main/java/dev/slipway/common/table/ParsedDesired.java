package dev.slipway.common.table;

import dev.slipway.model.Desired;
import dev.slipway.model.Kind;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.Kinds;
import java.util.Optional;

/** A desired state with its spec read. */
public record ParsedDesired(Desired desired, Spec spec) {
  public static ParsedDesired of(Desired desired) {
    Kind<?, ?> kind =
        Kinds.named(desired.kind()).orElseThrow(() -> new IllegalArgumentException("unknown kind"));
    return new ParsedDesired(desired, kind.readSpec(desired.spec()));
  }

  public Optional<ClusterId> cluster() {
    return spec.cluster(desired.metadata().name())
        .map(name -> new ClusterId(desired.metadata().namespace(), name));
  }
}
