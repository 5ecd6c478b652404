package dev.slipway.model.kinds.host;

import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.SetOnce;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.refs.InCluster;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A Machine's request for a host, provisioned with an image and its config. The claim has the
 * Machine's name, which becomes the hostname.
 *
 * @param userDataSecret the Secret, in the claim's namespace, whose {@code userData} key the host
 *     boots with; empty while the config waits for the network
 */
public record HostClaimSpec(
    @SetOnce String clusterRef,
    @SetOnce @Nullable ObjectRef bareMetalHostRef,
    @Nullable HostSelector hostSelector,
    @Nullable RootDisk rootDisk,
    Image image,
    String userDataSecret,
    @Default("{}") Requests requests,
    @Nullable NetworkRequest network)
    implements InCluster {
  /** What is asked beyond the first imaging. Each count is carried out once when it rises. */
  public record Requests(
      @Default("0") int reimages, @Default("0") int powerCycles, @Nullable HostPolicy care) {
    public static final Requests NONE = new Requests(0, 0, null);
  }

  public HostClaimSpec(
      String clusterRef,
      @Nullable ObjectRef bareMetalHostRef,
      @Nullable HostSelector hostSelector,
      Image image,
      String userDataSecret) {
    this(
        clusterRef,
        bareMetalHostRef,
        hostSelector,
        null,
        image,
        userDataSecret,
        Requests.NONE,
        null);
  }

  /** A claim that was stored before there were requests has none. */
  public HostClaimSpec {
    requests = Objects.requireNonNullElse(requests, Requests.NONE);
  }

  public HostPolicy care() {
    return Objects.requireNonNullElse(requests.care(), HostPolicy.NONE);
  }

  public HostClaimSpec with(Requests next) {
    return new HostClaimSpec(
        clusterRef, bareMetalHostRef, hostSelector, rootDisk, image, userDataSecret, next, network);
  }

  public HostClaimSpec withNetwork(@Nullable NetworkRequest next) {
    return new HostClaimSpec(
        clusterRef,
        bareMetalHostRef,
        hostSelector,
        rootDisk,
        image,
        userDataSecret,
        requests,
        next);
  }

  @Override
  public void check(Field spec) {
    spec.require(
        (bareMetalHostRef == null) != (hostSelector == null),
        "needs exactly one of bareMetalHostRef and hostSelector");
    image.check(spec.at("image"));
    if (network == null || !userDataSecret.isEmpty()) {
      Formats.objectName(userDataSecret, spec.at("userDataSecret"));
    }
  }
}
