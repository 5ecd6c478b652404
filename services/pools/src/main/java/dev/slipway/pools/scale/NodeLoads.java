package dev.slipway.pools.scale;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.prometheus.Series;
import dev.slipway.pools.scale.ScaledPool.Member;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/** Tells which member each series of an answer is about. */
final class NodeLoads {
  private static final Pattern PORT_AND_BRACKETS = Pattern.compile("^\\[|\\]?:\\d+$|\\]$");

  private NodeLoads() {}

  /**
   * Each Node's value. A series that names the Node beats one that is found by its instance.
   *
   * @param merge makes one value of a member's several series
   */
  static Map<String, Double> byNode(
      List<Series> all, ScaledPool pool, BinaryOperator<Double> merge) {
    Map<String, String> nodesByPlace = new HashMap<>();
    for (Member member : pool.members()) {
      nodesByPlace.put(member.node(), member.node());
      if (member.address() != null) {
        nodesByPlace.put(member.address(), member.node());
      }
    }
    String label = pool.spec().nodeLabel();
    Map<String, Double> named = new HashMap<>();
    Map<String, Double> found = new HashMap<>();
    for (Series series : all) {
      String place =
          series
              .labels()
              .getOrDefault(label, series.labels().getOrDefault(MemberPromQl.INSTANCE, ""));
      String node =
          nodesByPlace.getOrDefault(
              place, nodesByPlace.get(PORT_AND_BRACKETS.matcher(place).replaceAll("")));
      if (node != null) {
        (series.labels().containsKey(label) ? named : found)
            .merge(node, series.last().value(), merge);
      }
    }
    found.putAll(named);
    return found;
  }

  /** As {@link #byNode}, but a single series about no Node is the mean of all members. */
  static Map<String, Double> byNodeOrMean(List<Series> all, ScaledPool pool) {
    if (all.size() == 1
        && !all.get(0).labels().containsKey(pool.spec().nodeLabel())
        && !all.get(0).labels().containsKey(MemberPromQl.INSTANCE)) {
      double mean = all.get(0).last().value();
      return pool.members().stream().collect(toMap(Member::node, member -> mean));
    }
    return byNode(all, pool, Double::sum);
  }
}
