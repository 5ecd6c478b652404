package dev.slipway.gateway.console.view;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostStatus;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The hosts of one zone.
 *
 * @param free those that are Ready and that nothing holds
 */
public record ZoneView(String name, int total, long free, CappedList<Host> hosts) {
  /** One server. */
  public record Host(
      ResourceSummary item, String hardware, boolean poweredOn, @Nullable String consumer) {}

  private static final String UNLABELLED = "No zone";

  public static List<ZoneView> of(List<Resource> hosts) {
    return hosts.stream()
        .collect(groupingBy(ZoneView::nameOf, TreeMap::new, toList()))
        .entrySet()
        .stream()
        .map(zone -> zone(zone.getKey(), zone.getValue()))
        .toList();
  }

  private static ZoneView zone(String name, List<Resource> resources) {
    List<Host> hosts =
        resources.stream()
            .map(ZoneView::host)
            .sorted(Comparator.comparing(Host::item, ResourceSummary.WORST_FIRST))
            .toList();
    long free =
        hosts.stream()
            .filter(host -> host.consumer() == null && host.item().color() == BadgeColor.GOOD)
            .count();
    return new ZoneView(name, hosts.size(), free, CappedList.of(hosts));
  }

  private static Host host(Resource resource) {
    HostStatus status = Kinds.HOST.readDetails(resource.status());
    String hardware =
        status.cpus() == 0
            ? "Not inspected"
            : status.cpus()
                + " CPUs, "
                + PageText.number(status.memoryMebibytes() / 1024.0)
                + " GiB";
    return new Host(ResourceSummary.of(resource), hardware, status.poweredOn(), status.consumer());
  }

  private static String nameOf(Resource host) {
    String zone = Kinds.HOST.readDetails(host.status()).zone();
    return zone == null ? UNLABELLED : "Zone " + zone;
  }
}
