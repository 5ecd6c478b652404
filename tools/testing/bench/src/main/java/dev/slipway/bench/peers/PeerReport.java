package dev.slipway.bench.peers;

import static dev.slipway.bench.harness.ResultTable.ratio;
import static dev.slipway.bench.harness.ResultTable.rounded;
import static dev.slipway.bench.harness.ResultTable.time;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import dev.slipway.bench.harness.ResultTable;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Sets Slipway's figures beside those of the faster tuned peer, and lists every tool's. */
record PeerReport(PeerSettings settings, PeerResults results, ResultTable table) {
  private static final String DETAILS =
      """
      | Work | Tool | Time | Processor time | Memory | API requests | Writes | Dry runs |
      | --- | --- | --- | --- | --- | --- | --- | --- |
      """;

  private record Finisher(PeerTool tool, RunCost cost) {}

  void write() {
    settings.rows().forEach(this::compare);
    table.note(
        DETAILS
            + results.entries().stream()
                .sorted(comparing(PeerResults.Entry::row))
                .map(entry -> line(settings, entry))
                .collect(joining("\n")));
  }

  /** A line of the table of all tools. */
  static String line(PeerSettings settings, PeerResults.Entry entry) {
    RunCost cost = entry.cost();
    String figures =
        cost == null
            ? "**failed**: " + entry.failure() + " | | | | |"
            : "%s | %s | %d MiB | %d | %d | %d"
                .formatted(
                    time(cost.time()),
                    time(cost.processorTime()) + (cost.settled() ? "" : ", and still busy"),
                    cost.mebibytes(),
                    cost.requests().all(),
                    cost.requests().writes(),
                    cost.requests().dryRuns());
    return "| %s | %s | %s |".formatted(settings.title(entry.row()), entry.tool().title, figures);
  }

  private void compare(PeerRow row) {
    Optional<Finisher> slipway = fastest(row, tool -> tool == PeerTool.SLIPWAY);
    if (slipway.isEmpty()) {
      if (settings.tools().contains(PeerTool.SLIPWAY)) {
        table.row(settings.title(row), "failed", "", target(row), false);
      }
      return;
    }
    RunCost ours = slipway.get().cost();
    Optional<Finisher> peer = fastest(row, PeerTool::tuned);
    compareTime(row, ours, peer);
    peer.ifPresent(
        other -> {
          compareProcessorTime(row, ours, other);
          compareCount("Its memory", ours, other, RunCost::mebibytes, size -> size + " MiB");
          compareCount(
              "Its API requests", ours, other, cost -> cost.requests().all(), Long::toString);
          fastest(row, tool -> tool != PeerTool.SLIPWAY)
              .filter(any -> !any.tool().tuned())
              .ifPresent(
                  any ->
                      compareCount(
                          "Its time, beside defaults that beat the tuning",
                          ours,
                          any,
                          RunCost::nanos,
                          nanos -> time(Duration.ofNanos(nanos))));
        });
    if (row == PeerRow.RESTART) {
      long others = ours.requests().writes() + ours.requests().dryRuns() - 1;
      table.row(
          "Its writes and dry runs, besides the commit's", "" + others, "", "none", others == 0);
    }
  }

  private void compareTime(PeerRow row, RunCost ours, Optional<Finisher> peer) {
    Duration ceiling =
        results.ceilings().stream()
            .filter(each -> each.row() == row)
            .map(each -> Duration.ofNanos(each.nanos()))
            .findFirst()
            .orElseThrow();
    double ofCeiling = ratio(ours.time(), ceiling);
    String seen = time(ours.time()) + ", " + rounded(ofCeiling) + " times the ceiling";
    String bare = "ceiling: " + time(ceiling);
    if (peer.isEmpty()) {
      table.row(settings.title(row), seen, bare + "; no tuned peer finished");
      return;
    }
    Duration theirs = peer.get().cost().time();
    double faster = ratio(theirs, ours.time());
    boolean met =
        switch (row) {
          case FIRST -> faster >= row.target || ofCeiling <= 1.25;
          case PLAIN -> faster >= row.target && ofCeiling <= 2;
          default -> faster >= row.target;
        };
    table.row(
        settings.title(row),
        "%s, %s times as fast: %s".formatted(seen, rounded(faster), verdict(faster)),
        "%s: %s; %s".formatted(peer.get().tool().title, time(theirs), bare),
        target(row),
        met);
  }

  private void compareProcessorTime(PeerRow row, RunCost ours, Finisher peer) {
    String measure = "Its processor time";
    LongFunction<String> text = nanos -> time(Duration.ofNanos(nanos));
    if (row != PeerRow.COMMIT) {
      compareCount(measure, ours, peer, RunCost::processorNanos, text);
      return;
    }
    long theirs = peer.cost().processorNanos();
    table.row(
        measure,
        beside(ours.processorNanos(), theirs, text),
        peer.tool().title + ": " + text.apply(theirs),
        "a tenth",
        ours.processorNanos() * 10 <= theirs);
  }

  private void compareCount(
      String measure,
      RunCost ours,
      Finisher peer,
      ToLongFunction<RunCost> figure,
      LongFunction<String> text) {
    long theirs = figure.applyAsLong(peer.cost());
    table.row(
        measure,
        beside(figure.applyAsLong(ours), theirs, text),
        peer.tool().title + ": " + text.apply(theirs));
  }

  private static String beside(long ours, long theirs, LongFunction<String> text) {
    String times = theirs == 0 ? "" : ", " + rounded((double) ours / theirs) + " times as much";
    return text.apply(ours) + times + ": " + verdict((double) theirs / ours);
  }

  private static String verdict(double advantage) {
    return advantage > 1 ? "won" : advantage < 1 ? "**lost**" : "even";
  }

  private static String target(PeerRow row) {
    return row.target
        + " times as fast"
        + switch (row) {
          case FIRST -> ", or 1.25 times the ceiling";
          case PLAIN -> ", and 2 times the ceiling";
          default -> "";
        };
  }

  private Optional<Finisher> fastest(PeerRow row, Predicate<PeerTool> among) {
    return results.entries().stream()
        .filter(entry -> entry.row() == row && among.test(entry.tool()))
        .flatMap(
            entry ->
                Optional.ofNullable(entry.cost())
                    .map(cost -> new Finisher(entry.tool(), cost))
                    .stream())
        .min(comparingLong(finisher -> finisher.cost().nanos()));
  }
}
