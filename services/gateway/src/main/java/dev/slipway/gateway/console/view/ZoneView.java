package dev.slipway.gateway.console.view;

import dev.slipway.gateway.read.ZoneCount;
import java.util.Comparator;
import java.util.List;

/**
 * A zone above the list of Hosts.
 *
 * @param list its Hosts
 */
public record ZoneView(String name, ZoneCount count, ListQuery list) {
  private static final int SHOWN = 12;

  /** Those with failed Hosts come first. */
  static CappedList<ZoneView> of(ListQuery hosts, List<ZoneCount> zones) {
    ListQuery all = ListQuery.of(hosts.kind()).with("namespace", hosts.value("namespace"));
    return new CappedList<>(
        zones.stream()
            .sorted(Comparator.comparingInt(ZoneCount::failed).reversed())
            .limit(SHOWN)
            .map(zone -> new ZoneView(nameOf(zone), zone, all.with("zone", zone.zone())))
            .toList(),
        Math.max(0, zones.size() - SHOWN));
  }

  public String failedHref() {
    return list.in(ListState.FAILED).href();
  }

  private static String nameOf(ZoneCount zone) {
    return zone.zone().equals(ZoneCount.NO_ZONE) ? "No zone" : "Zone " + zone.zone();
  }
}
