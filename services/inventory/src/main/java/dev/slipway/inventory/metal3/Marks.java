package dev.slipway.inventory.metal3;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.host.Image;
import java.util.Arrays;
import java.util.Set;

/**
 * Slipway's annotations on a BareMetalHost.
 *
 * @param heldFor the Cluster that Slipway bound it for, or empty
 * @param openTo the other namespaces whose claims may take it, as its owner has listed them
 * @param failure why a claim gave it up, or empty
 * @param failedImage tells the image that it failed with, which may itself have been the fault
 * @param reimages how many of its claim's Metal3 has been told to carry out, and likewise {@code
 *     powerCycles}. Each is written with the order itself, so none is given twice.
 * @param cleaningBefore the cleaning mode that its owner had set, while Slipway has set another;
 *     else empty
 */
public record Marks(
    String heldFor,
    Set<String> openTo,
    String failure,
    String failedImage,
    int reimages,
    int powerCycles,
    String cleaningBefore) {
  public static final String OPEN_TO = "slipway.dev/open-to";
  public static final String SET_ASIDE = "slipway.dev/set-aside";
  static final String SET_ASIDE_FOR = "slipway.dev/set-aside-for";
  static final String REIMAGES = "slipway.dev/reimages";
  static final String POWER_CYCLES = "slipway.dev/power-cycles";
  static final String CLEANING_BEFORE = "slipway.dev/cleaning-before";
  static final String CLUSTER = "slipway.dev/cluster";

  /** The claim's user data Secret, where the host's {@code userData} does not name that itself. */
  static final String USER_DATA = "slipway.dev/user-data";

  static Marks of(JsonNode annotations) {
    return new Marks(
        annotations.path(CLUSTER).asText(),
        Arrays.stream(annotations.path(OPEN_TO).asText().split(",", -1))
            .map(String::strip)
            .filter(namespace -> !namespace.isEmpty())
            .collect(toSet()),
        annotations.path(SET_ASIDE).asText(),
        annotations.path(SET_ASIDE_FOR).asText(),
        annotations.path(REIMAGES).asInt(),
        annotations.path(POWER_CYCLES).asInt(),
        annotations.path(CLEANING_BEFORE).asText());
  }

  /** A mark that a person has put on names no image, and holds for all. */
  public boolean setAsideFor(Image image) {
    return !failure.isEmpty() && (failedImage.isEmpty() || failedImage.equals(image.tag()));
  }
}
