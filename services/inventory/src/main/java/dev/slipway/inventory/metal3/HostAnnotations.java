package dev.slipway.inventory.metal3;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.host.Image;
import java.util.Arrays;
import java.util.Set;

/**
 * Slipway's annotations on a BareMetalHost.
 *
 * @param cluster the Cluster that it was bound for, or empty
 * @param openTo the other namespaces whose claims may take it, as listed by its owner
 * @param setAsideReason why a claim gave it up, or empty
 * @param failedImage the tag of the image that it failed with, since the image may have been at
 *     fault
 * @param reimages how many of the claim's reimage requests were passed to Metal3. The count is
 *     written in the same patch as the request, so none is passed on twice.
 * @param powerCycles the same for power cycles
 * @param cleaningBefore the owner's cleaning mode while Slipway overrides it; else empty
 * @param addresses the static addresses that its claim holds
 */
public record HostAnnotations(
    String cluster,
    Set<String> openTo,
    String setAsideReason,
    String failedImage,
    int reimages,
    int powerCycles,
    String cleaningBefore,
    String addresses) {
  public static final String OPEN_TO = "slipway.dev/open-to";
  public static final String SET_ASIDE = "slipway.dev/set-aside";
  static final String SET_ASIDE_FOR = "slipway.dev/set-aside-for";
  static final String REIMAGES = "slipway.dev/reimages";
  static final String POWER_CYCLES = "slipway.dev/power-cycles";
  static final String CLEANING_BEFORE = "slipway.dev/cleaning-before";
  static final String ADDRESSES = "slipway.dev/addresses";
  static final String CLUSTER = "slipway.dev/cluster";

  /** The {@code rootDeviceHints} that Slipway wrote. Any others are the owner's. */
  static final String ROOT_HINTS = "slipway.dev/root-device-hints";

  /** The host is held, and its claim has never had it imaged. */
  static final String RESERVED = "slipway.dev/reserved";

  /** The claim's user data Secret, where the host's {@code userData} does not name that itself. */
  static final String USER_DATA = "slipway.dev/user-data";

  static HostAnnotations of(JsonNode annotations) {
    return new HostAnnotations(
        annotations.path(CLUSTER).asText(),
        Arrays.stream(annotations.path(OPEN_TO).asText().split(",", -1))
            .map(String::strip)
            .filter(namespace -> !namespace.isEmpty())
            .collect(toSet()),
        annotations.path(SET_ASIDE).asText(),
        annotations.path(SET_ASIDE_FOR).asText(),
        annotations.path(REIMAGES).asInt(),
        annotations.path(POWER_CYCLES).asInt(),
        annotations.path(CLEANING_BEFORE).asText(),
        annotations.path(ADDRESSES).asText());
  }

  /** An annotation that a person added names no image, and so applies to every image. */
  public boolean setAsideFor(Image image) {
    return !setAsideReason.isEmpty() && (failedImage.isEmpty() || failedImage.equals(image.tag()));
  }
}
