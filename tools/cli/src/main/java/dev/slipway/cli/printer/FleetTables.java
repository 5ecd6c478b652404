package dev.slipway.cli.printer;

import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Fleet's status as tables: releases against stages, the stages, and the clusters that lag. */
final class FleetTables {
  private static final int LAGGING_SHOWN = 50;

  private FleetTables() {}

  static Map<String, List<String>> of(Resource fleet, Instant now) {
    FleetStatus status = Kinds.FLEET.readDetails(fleet.status());
    Map<String, List<String>> tables = new LinkedHashMap<>();
    List<String> titles = new ArrayList<>(List.of("RELEASE", "AGE"));
    status.stages().forEach(stage -> titles.add(stage.name().toUpperCase(Locale.ROOT)));
    titles.add("CHANGES");
    tables.put(
        "Releases",
        table(titles, status.releases().stream().map(release -> row(release, status, now))));
    tables.put(
        "Stages",
        table(
            List.of("NAME", "HEALTHY", "PASSED", "ROLLOUT", "NOW"),
            status.stages().stream()
                .map(
                    stage ->
                        List.of(
                            stage.name(),
                            (stage.clusters().size() - stage.lagging().size())
                                + "/"
                                + stage.clusters().size(),
                            Objects.toString(stage.passed(), "-"),
                            Objects.toString(stage.rollout(), "-"),
                            stage.message()))));
    List<List<String>> lagging =
        status.stages().stream()
            .flatMap(
                stage -> stage.lagging().stream().map(cluster -> Map.entry(stage.name(), cluster)))
            .sorted(
                Comparator.comparing(
                        (Map.Entry<String, FleetStatus.Member> entry) -> entry.getValue().state())
                    .reversed())
            .map(
                entry ->
                    List.of(
                        entry.getValue().name(),
                        entry.getKey(),
                        Objects.toString(entry.getValue().release(), "-"),
                        entry.getValue().state().label(),
                        Objects.toString(entry.getValue().message(), "")))
            .toList();
    List<String> lines =
        new ArrayList<>(
            table(
                List.of("NAME", "STAGE", "RELEASE", "STATE", "WHY"),
                lagging.stream().limit(LAGGING_SHOWN)));
    if (lagging.size() > LAGGING_SHOWN) {
      lines.add(
          "and "
              + (lagging.size() - LAGGING_SHOWN)
              + " more; see `"
              + DisplayText.command("get", fleet.key())
              + " -o yaml`");
    }
    tables.put("Clusters that lag", lines);
    return tables;
  }

  /** A branch for each stage, with its clusters, and under each the Fleet's children there. */
  static List<ResourceTree> stages(
      Resource fleet, Function<String, List<ResourceTree>> childrenIn) {
    return Kinds.FLEET.readDetails(fleet.status()).stages().stream()
        .map(
            stage -> {
              boolean passed = stage.verdict() == FleetStatus.Verdict.PASSED;
              return new ResourceTree(
                  "Stage",
                  stage.name(),
                  ResourceTree.Relation.OWNS,
                  passed,
                  withRelease(stage.verdict().label(), stage.release()),
                  passed ? null : stage.message(),
                  stage.clusters().stream()
                      .map(
                          cluster ->
                              new ResourceTree(
                                  "Cluster",
                                  cluster.name(),
                                  ResourceTree.Relation.OWNS,
                                  cluster.state() == FleetStatus.MemberState.HEALTHY,
                                  withRelease(cluster.state().label(), cluster.release()),
                                  cluster.message(),
                                  childrenIn.apply(cluster.name())))
                      .toList());
            })
        .toList();
  }

  private static String withRelease(String state, @Nullable Integer release) {
    return release == null ? state : state + ", release " + release;
  }

  private static List<String> row(FleetStatus.Release release, FleetStatus status, Instant now) {
    List<String> row =
        new ArrayList<>(
            List.of(Integer.toString(release.number()), DisplayText.age(release.createdAt(), now)));
    status
        .stages()
        .forEach(
            stage ->
                row.add(
                    Optional.ofNullable(release.verdicts().get(stage.name()))
                        .map(FleetStatus.Verdict::label)
                        .orElse("-")));
    row.add(release.summary() + (release.failure() == null ? "" : ". " + release.failure()));
    return row;
  }

  private static List<String> table(List<String> titles, Stream<List<String>> rows) {
    List<List<String>> all = Stream.concat(Stream.of(titles), rows).toList();
    return all.size() == 1 ? List.of() : TextTable.of(all);
  }
}
