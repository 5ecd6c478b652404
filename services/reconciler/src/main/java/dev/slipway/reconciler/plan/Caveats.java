package dev.slipway.reconciler.plan;

import dev.slipway.helm.generated.GeneratedValues;
import java.util.List;

/**
 * Where an object's generated values are not both kept and as its chart asks. See {@link
 * GeneratedValues.Findings}.
 *
 * @param lostAt the version of the live object that lacked the lost values; empty if there was none
 */
public record Caveats(List<String> lost, String lostAt, List<String> leftOut) {
  public static final Caveats NONE = new Caveats(List.of(), "", List.of());
}
