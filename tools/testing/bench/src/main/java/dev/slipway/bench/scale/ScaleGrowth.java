package dev.slipway.bench.scale;

import static dev.slipway.bench.harness.ResultTable.ratio;
import static dev.slipway.bench.harness.ResultTable.rounded;
import static dev.slipway.bench.harness.ResultTable.time;
import static java.util.Objects.requireNonNull;

import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.bench.scale.CostMeter.Cost;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What it cost to bring a fleet up, and the heap that the services then held.
 *
 * @param heapsBefore after the warm-up alone
 */
record ScaleGrowth(
    ScaleSize size,
    Cost hosts,
    Cost clusters,
    Cost applications,
    Map<String, Double> heapsBefore,
    Map<String, Double> heaps) {
  private static final int TIME_TARGET = 14;
  private static final int MEMORY_TARGET = 11;

  static ScaleGrowth measure(ScaleDriver fleet, CostMeter meter) throws Exception {
    int count = fleet.size.clusters();
    List<Integer> warmUp = Tasks.numbers(count, count + ScaleDriver.WARM_UP_CLUSTERS);
    fleet.storeBundles(Tasks.numbers(0, count + ScaleDriver.WARM_UP_CLUSTERS));
    fleet.addHosts(warmUp);
    fleet.addClusters(warmUp);
    fleet.addApplications(warmUp);
    Map<String, Double> before = meter.liveHeaps();
    List<Integer> all = Tasks.numbers(0, count);
    return new ScaleGrowth(
        fleet.size,
        meter.measure("hosts", () -> fleet.addHosts(all)),
        meter.measure("clusters", () -> fleet.addClusters(all)),
        meter.measure("applications", () -> fleet.addApplications(all)),
        before,
        meter.liveHeaps());
  }

  /** Adds the rows that compare this with a fleet of a tenth of its size. */
  void report(ScaleGrowth tenth, ResultTable table) {
    timeRow(
        table,
        "%,d hosts become Ready".formatted(size.clusters() * size.hosts()),
        hosts.time(),
        tenth.hosts.time());
    timeRow(
        table,
        "%,d Clusters and %,d Machines become Ready"
            .formatted(size.clusters(), size.clusters() * size.machines()),
        clusters.time(),
        tenth.clusters.time());
    timeRow(
        table,
        "%,d Applications become Ready".formatted(size.clusters() * size.applications()),
        applications.time(),
        tenth.applications.time());
    timeRow(table, "All three", total(Cost::time), tenth.total(Cost::time));
    timeRow(
        table,
        "The services' processor time, less their compilers'",
        total(Cost::ofServices),
        tenth.total(Cost::ofServices));
    memoryRow(table, "Live heap of all services", sum(heaps), sum(tenth.heaps));
    memoryRow(
        table,
        "The same, less the heap before",
        sum(heaps) - sum(heapsBefore),
        sum(tenth.heaps) - sum(tenth.heapsBefore));
    heaps.forEach(
        (service, heap) ->
            table.row(
                "Live heap of " + service,
                mebibytes(heap),
                "a tenth: " + mebibytes(requireNonNull(tenth.heaps.get(service))),
                SplitServices.HEAP_MEBIBYTES + " MiB",
                heap <= SplitServices.HEAP_MEBIBYTES));
  }

  private Duration total(Function<Cost, Duration> part) {
    return part.apply(hosts).plus(part.apply(clusters)).plus(part.apply(applications));
  }

  private static void timeRow(ResultTable table, String measure, Duration whole, Duration tenth) {
    double ratio = ratio(whole, tenth);
    table.row(
        measure,
        time(whole) + ", " + rounded(ratio) + " times",
        "a tenth: " + time(tenth),
        TIME_TARGET + " times",
        ratio <= TIME_TARGET);
  }

  private static void memoryRow(ResultTable table, String measure, double whole, double tenth) {
    table.row(
        measure,
        mebibytes(whole) + ", " + rounded(whole / tenth) + " times",
        "a tenth: " + mebibytes(tenth),
        MEMORY_TARGET + " times",
        whole / tenth <= MEMORY_TARGET);
  }

  private static double sum(Map<String, Double> heaps) {
    return heaps.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  private static String mebibytes(double heap) {
    return Math.round(heap) + " MiB";
  }
}
