package dev.slipway.pools.scale;

import static java.util.stream.Collectors.joining;

import dev.slipway.model.kinds.pool.ScalingSignals.LoadBalancing;
import dev.slipway.model.kinds.pool.ScalingSignals.Metric;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import dev.slipway.pools.scale.ScaledPool.Member;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * Writes the queries about some members. Admission has checked the names of labels; all other text
 * goes into quotes.
 */
record MemberPromQl(String nodeLabel, List<Member> members, int windowSec) {
  static final String INSTANCE = "instance";

  MemberPromQl(ScaledPool pool) {
    this(pool.spec().nodeLabel(), pool.members(), pool.spec().windowSec());
  }

  /**
   * The busy share of each member's processors. As a ratio of two rates it stays right when the
   * samples cover only a part of the window.
   */
  String cpu() {
    return ofEachMember(
        (label, matchers) ->
            "%s / %s"
                .formatted(
                    sumBy(
                        label,
                        over("rate", "node_cpu_seconds_total", matchers + ",mode!=\"idle\"")),
                    sumBy(label, over("rate", "node_cpu_seconds_total", matchers))));
  }

  String loadBalancing(LoadBalancing signal, ScaledPool pool) {
    if (signal.query() == null) {
      return ofEachMember(
          (label, matchers) ->
              sumBy(label, over("avg_over_time", "load_balancer_utilization", matchers)));
    }
    return QueryTemplate.expand(
        signal.query(),
        Map.of(
            "cluster", pool.cluster(),
            "name", pool.name(),
            "nodes", anyOf(members.stream().map(Member::node)),
            "window", windowSec + "s"));
  }

  String perMember(Metric metric) {
    return ofEachMember((label, matchers) -> sumBy(label, read(metric, "," + matchers)));
  }

  String total(Metric metric) {
    return "sum(" + read(metric, "") + ")";
  }

  /** A metric's filter, as label matchers. */
  static String filter(Metric metric) {
    return metric.filter().orElseThrow().entrySet().stream()
        .map(term -> term.getKey() + "=" + quoted(term.getValue()))
        .collect(joining(","));
  }

  private String read(Metric metric, String moreMatchers) {
    // In quotes, since a metric may be named like a keyword.
    String filter = filter(metric);
    String matchers =
        "__name__=" + quoted(metric.name()) + (filter.isEmpty() ? "" : "," + filter) + moreMatchers;
    return switch (metric.type()) {
      case GAUGE -> over("avg_over_time", "", matchers);
      case DELTA_PER_SECOND -> over("rate", "", matchers);
      case DELTA_PER_MINUTE -> "60 * " + over("rate", "", matchers);
    };
  }

  /** Finds a member's series by its Node's name, and those that name no Node by their instance. */
  private String ofEachMember(BinaryOperator<String> query) {
    String names = anyOf(members.stream().map(Member::node));
    String places =
        anyOf(
            members.stream()
                .flatMap(member -> Stream.of(member.node(), member.address()))
                .filter(Objects::nonNull));
    String atInstance = INSTANCE + "=~" + quoted("\\[?(?:" + places + ")\\]?(?::\\d+)?");
    return nodeLabel.equals(INSTANCE)
        ? query.apply(INSTANCE, atInstance)
        : "(%s) or (%s)"
            .formatted(
                query.apply(nodeLabel, nodeLabel + "=~" + quoted(names)),
                query.apply(INSTANCE, nodeLabel + "=\"\"," + atInstance));
  }

  private String over(String function, String metric, String matchers) {
    return "%s(%s{%s}[%ss])".formatted(function, metric, matchers, windowSec);
  }

  private static String sumBy(String label, String query) {
    return "sum by (" + label + ") (" + query + ")";
  }

  private static String anyOf(Stream<String> texts) {
    return texts.distinct().map(QueryTemplate::literal).collect(joining("|"));
  }

  private static String quoted(String text) {
    return QueryTemplate.expand("\"${text}\"", Map.of("text", text));
  }
}
