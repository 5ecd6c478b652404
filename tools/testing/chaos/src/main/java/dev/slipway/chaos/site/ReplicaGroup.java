package dev.slipway.chaos.site;

/** One instance of every service. They share their proxies, as if they ran on one server. */
public enum ReplicaGroup {
  FIRST(""),
  SECOND("-2");

  private final String suffix;

  ReplicaGroup(String suffix) {
    this.suffix = suffix;
  }

  public String process(String service) {
    return service + suffix;
  }

  /** The value of {@code slipway.instance} in this group's processes. */
  String instance() {
    return "local" + suffix;
  }
}
