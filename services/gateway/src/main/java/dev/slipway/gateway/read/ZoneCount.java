package dev.slipway.gateway.read;

/**
 * How many Hosts a zone has.
 *
 * @param free those that are Ready and that nothing holds
 * @param failed those that have failed
 */
public record ZoneCount(String zone, int total, int free, int failed) {
  /** Stands for the zone of Hosts that have none. A zone is a label's value, so none is this. */
  public static final String NO_ZONE = "-";

  ZoneCount plus(ZoneCount other) {
    return new ZoneCount(zone, total + other.total, free + other.free, failed + other.failed);
  }
}
