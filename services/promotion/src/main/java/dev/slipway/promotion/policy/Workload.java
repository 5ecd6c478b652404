package dev.slipway.promotion.policy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.common.prometheus.Series;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.SeriesSelector;
import dev.slipway.promotion.reading.Variables;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Something that runs now, and that a policy could judge. Its values are all patterns. */
record Workload(String name, Variables stable) {
  private static final List<String> NAMING = List.of("cluster", "namespace", "name", "pods");

  /** What a ReplicaSet, a DaemonSet or a StatefulSet adds to the names of its Pods. */
  private static final String POD_SUFFIX =
      "-(?:(?:[b-df-hj-np-tv-z2-9]{5,10}-)?[a-z0-9]{5}|[0-9]+)";

  private static final Pattern POD = Pattern.compile("(.+?)" + POD_SUFFIX);

  /** Those that these Rollouts have judged. A pool's members have changed since, so it has none. */
  static List<Workload> judgedBy(List<RolloutSpec> rollouts) {
    return rollouts.stream()
        .flatMap(
            rollout ->
                rollout.targets().stream()
                    .filter(target -> !target.stable().pods().isEmpty())
                    .map(
                        target ->
                            new Workload(
                                rollout.clusterRef()
                                    + "/"
                                    + target.namespace()
                                    + "/"
                                    + target.name(),
                                Variables.stable(rollout.clusterRef(), target))))
        .distinct()
        .toList();
  }

  /** Those that an objective's series belong to, the ones with the most series first. */
  static List<Workload> seenBy(Objective widened, PrometheusClient prometheus, Instant time) {
    String template = widened.templates().get(0).replace("${window}", "1m");
    Optional<SeriesSelector> selector =
        SeriesSelector.in(template).stream()
            .max(Comparator.comparingInt(each -> labels(each).size()));
    if (selector.isEmpty()) {
      return List.of();
    }
    Map<String, String> labels = labels(selector.get());
    String query =
        "count by (%s) (%s)"
            .formatted(
                String.join(",", labels.values()),
                DryRun.anyValue("stable").fill(selector.get().text(), Duration.ZERO));
    if (!(prometheus.instant(query, time).join() instanceof QueryResult.Data data)) {
      return List.of();
    }
    return data.series().stream()
        .collect(
            groupingBy(
                series -> of(series, labels), summingDouble(series -> series.last().value())))
        .entrySet()
        .stream()
        .sorted(
            Map.Entry.<Workload, Double>comparingByValue()
                .reversed()
                .thenComparing(entry -> entry.getKey().name()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The label that each naming variable stands for. */
  private static Map<String, String> labels(SeriesSelector selector) {
    return NAMING.stream()
        .flatMap(
            variable ->
                selector.matchers().stream()
                    .filter(matcher -> matcher.operator().startsWith("="))
                    .filter(matcher -> matcher.value().equals("${" + variable + "}"))
                    .limit(1)
                    .map(matcher -> Map.entry(variable, matcher.label())))
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static Workload of(Series series, Map<String, String> labels) {
    Map<String, String> values = new HashMap<>(DryRun.anyValue("stable").values());
    List<String> parts = new ArrayList<>();
    for (String variable : NAMING) {
      String label = labels.get(variable);
      String value = label == null ? null : series.labels().get(label);
      if (value != null) {
        Matcher pod = POD.matcher(value);
        boolean owned = variable.equals("pods") && pod.matches();
        String name = owned ? pod.group(1) : value;
        parts.add(name);
        values.put(variable, QueryTemplate.literal(name) + (owned ? POD_SUFFIX : ""));
      }
    }
    return new Workload(
        parts.isEmpty() ? "all that the queries select" : String.join("/", parts),
        new Variables(values));
  }
}
