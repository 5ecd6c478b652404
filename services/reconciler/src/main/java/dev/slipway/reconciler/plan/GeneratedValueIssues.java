package dev.slipway.reconciler.plan;

import dev.slipway.helm.generated.GeneratedValues;
import java.util.List;

/**
 * An object's generated values that the cluster has lost, or that lack a change from the chart. See
 * {@link GeneratedValues.Findings}.
 *
 * @param lostAt the version of the live object that lacked the lost values; empty if there was none
 */
public record GeneratedValueIssues(List<String> lost, String lostAt, List<String> leftOut) {
  public static final GeneratedValueIssues NONE =
      new GeneratedValueIssues(List.of(), "", List.of());
}
