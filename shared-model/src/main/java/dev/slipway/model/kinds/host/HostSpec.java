package dev.slipway.model.kinds.host;

import dev.slipway.model.Field;
import dev.slipway.model.Spec;
import java.util.Optional;

/** A Host mirrors the BareMetalHost of its name and namespace, so nothing is asked of it. */
public record HostSpec() implements Spec {
  @Override
  public void check(Field spec) {}

  @Override
  public Optional<String> cluster(String resourceName) {
    return Optional.empty();
  }
}
