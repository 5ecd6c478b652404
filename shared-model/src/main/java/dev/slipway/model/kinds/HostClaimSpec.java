package dev.slipway.model.kinds;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.SetOnce;
import org.jspecify.annotations.Nullable;

/**
 * A Machine's request for a host, provisioned with an image and its config. The claim has the
 * Machine's name, which becomes the hostname.
 *
 * @param userDataSecret the Secret, in the claim's namespace, whose {@code userData} key the host
 *     boots with
 */
public record HostClaimSpec(
    @SetOnce String clusterRef,
    @SetOnce @Nullable ObjectRef bareMetalHostRef,
    @Nullable HostSelector hostSelector,
    Image image,
    String userDataSecret)
    implements InCluster {

  @Override
  public void check(Field spec) {
    spec.require(
        (bareMetalHostRef == null) != (hostSelector == null),
        "needs exactly one of bareMetalHostRef and hostSelector");
    image.check(spec.at("image"));
    Formats.objectName(userDataSecret, spec.at("userDataSecret"));
  }
}
